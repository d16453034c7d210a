#include "pool/queue.hpp"
#include "pool/supply.hpp"
#include "support/support.hpp"

namespace wheelmill::pool {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

compile::TaskNeeds needs(uint64_t milliseconds, uint64_t memory_bytes = 1, std::string build = "a") {
  return {
      .milliseconds = milliseconds, .memory_bytes = memory_bytes, .kind = "cicc", .build = std::move(build)};
}

TEST(TaskQueue, StartsTheLongestTasksOnTheOldestWorker) {
  TaskQueue queue;
  queue.add_task(1, needs(10));
  queue.add_task(2, needs(30));
  queue.add_task(3, needs(20, 1, "b"));
  queue.add_task(4, needs(10));
  EXPECT_THAT(queue.first_of_each_build(), ElementsAre(2, 3));
  queue.add_worker(1, 2, 100);
  queue.add_worker(2, 1, 100);
  EXPECT_THAT(queue.assign(), ElementsAre(Assignment{2, 1, 1}, Assignment{3, 1, 1}, Assignment{1, 2, 1}));
  EXPECT_EQ(queue.first_of("a"), 4);
  EXPECT_EQ(queue.first_of("b"), std::nullopt);

  queue.remove_worker(2);
  queue.remove_task(1);
  EXPECT_THAT(queue.assign(), IsEmpty());
  queue.remove_task(3);
  EXPECT_THAT(queue.assign(), ElementsAre(Assignment{4, 1, 1}));
}

TEST(TaskQueue, AdmitsByMemoryAndLearnsFromMeasurements) {
  TaskQueue queue;
  queue.add_worker(1, 8, 30);
  for (TaskId id = 1; id <= 5; ++id) queue.add_task(id, needs(1, 40));
  EXPECT_THAT(queue.assign(), ElementsAre(Assignment{1, 1, 40}));
  queue.remove_task(1);
  queue.note_peak("cicc", 8);
  EXPECT_THAT(queue.assign(), ElementsAre(Assignment{2, 1, 10}, Assignment{3, 1, 10}, Assignment{4, 1, 10}));
}

backend::Runner runner_of(backend::Backend back_end) {
  return {"r", {.backend = back_end, .cpus = 4, .max_jobs = 3}};
}

TEST(Supply, GrowsWithTheQueueUpToTheRunnersLimit) {
  const Supply slurm(runner_of(backend::Backend::slurm));
  EXPECT_FALSE(slurm.wants_worker(0, 0, 0, 0));
  EXPECT_TRUE(slurm.wants_worker(1, 0, 0, 0));
  EXPECT_FALSE(slurm.wants_worker(4, 1, 1, 0));
  EXPECT_TRUE(slurm.wants_worker(5, 1, 1, 0));
  EXPECT_FALSE(slurm.wants_worker(100, 0, 3, 0));
  EXPECT_FALSE(Supply(runner_of(backend::Backend::ssh)).wants_worker(100, 0, 1, 0));
}

TEST(Supply, GivesUpOnlyOnARunnerThatNeverWorked) {
  Supply supply(runner_of(backend::Backend::slurm));
  supply.note_failure(10);
  EXPECT_FALSE(supply.wants_worker(1, 0, 0, 10.5));
  EXPECT_TRUE(supply.wants_worker(1, 0, 0, 11));
  supply.note_failure(11);
  EXPECT_FALSE(supply.wants_worker(1, 0, 0, 1000));
  supply.note_usable();
  for (int i = 0; i < 50; ++i) supply.note_failure(1000);
  EXPECT_TRUE(supply.wants_worker(1, 0, 0, 1300));
  supply.note_finished_task();
  EXPECT_TRUE(supply.wants_worker(1, 0, 0, 1000));
}

}  // namespace
}  // namespace wheelmill::pool
