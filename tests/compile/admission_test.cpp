#include <thread>

#include "compile/call.hpp"
#include "compile/ledger.hpp"
#include "compile/memory.hpp"
#include "compile/ninja.hpp"
#include "compile/words.hpp"
#include "compile/worker.hpp"
#include "support/support.hpp"

namespace wheelmill::compile {
namespace {

class Seats : public testing::Test {
 protected:
  Seat take(Demand demand) { return must(Seat::take(ledger, demand, Seat::Turn::new_call)); }

  TemporaryFolder folder = must(TemporaryFolder::create());
  Ledger ledger{folder.path(), 4, 1000};
};

TEST_F(Seats, GrowOnlyIntoWhatIsFree) {
  auto first = take({2, 600});
  auto second = take({1, 100});
  EXPECT_FALSE(second.resize({1, 401}));
  EXPECT_FALSE(second.resize({3, 100}));
  EXPECT_TRUE(second.resize({2, 400}));
  EXPECT_TRUE(first.resize({1, 0}));
  EXPECT_TRUE(second.resize({3, 1000}));
}

TEST_F(Seats, LargerThanTheMachineAreGivenAlone) {
  auto seat = take({99, all_memory});
  EXPECT_TRUE(seat.may_use(5000));
}

TEST_F(Seats, ClaimWhatTheyAreSeenToUse) {
  auto first = take({1, 100});
  auto second = take({1, 100});
  EXPECT_TRUE(first.may_use(700));
  EXPECT_FALSE(second.resize({1, 200}));
}

TEST_F(Seats, SaturateTheLedgerWhileOneIsAwaited) {
  std::optional<Seat> held(take({1, 900}));
  EXPECT_FALSE(is_saturated(ledger.folder));
  std::jthread waiter([&] { take({1, 900}); });
  while (!is_saturated(ledger.folder)) std::this_thread::yield();
  held.reset();
  waiter.join();
  EXPECT_FALSE(is_saturated(ledger.folder));
}

TEST(Yielding, IsForTheYoungestThatCan) {
  const std::vector<Claim> claims{
      {0, 500, 1, 1}, {0, 300, 2, 1}, {0, 300, 3, 1}, {0, 100, 4, 0}, {0, 900, 0, 0}};
  Strings yielding;
  for (size_t cpu = 0; cpu < 4; ++cpu)
    yielding.emplace_back(must_yield(claims, cpu, 1000) ? "yields" : "stays");
  EXPECT_EQ(join(yielding, " "), "stays stays yields stays");
  EXPECT_FALSE(must_yield({{0, 5000, 1, 1}}, 0, 1000));
}

TEST(Cgroups, GiveTheTightestLimitAboveAProcess) {
  const auto root = must(TemporaryFolder::create());
  for (const auto& [path, limit] : StringMap{{"job/memory.max", "6000\n"},
                                             {"job/step/memory.max", "max\n"},
                                             {"job/soft/memory.high", "5000\n"},
                                             {"memory/memory.limit_in_bytes", "9223372036854771712\n"},
                                             {"memory/a:b/memory.limit_in_bytes", "7000\n"}}) {
    must(make_folders(parent_path(join_path(root.path(), path))));
    must(write_file(join_path(root.path(), path), limit));
  }
  EXPECT_EQ(cgroup_memory_limit("0::/job/step\n", root.path()), 6000);
  EXPECT_EQ(cgroup_memory_limit("0::/job/soft\n", root.path()), 5000);
  EXPECT_EQ(cgroup_memory_limit("5:cpu:/job\n4:blkio,memory:/a:b/c\n0::/\n", root.path()), 7000);
  EXPECT_EQ(cgroup_memory_limit("0::/../../other\nnonsense\n", root.path()), std::nullopt);
  EXPECT_EQ(memory_limit(1000), 1000);
  EXPECT_EQ(memory_limit(UINT64_MAX), memory_limit());
}

TEST(NvccThreads, AreNoMoreThanItsArchitectures) {
  const auto threads = [](const std::string& flags, const StringMap& variables = {}) {
    const auto* three = "-c k.cu -gencode a -gencode=b --generate-code c ";
    return nvcc_threads(parse_nvcc_call(must(shell_words(three + flags))), variables, 2);
  };
  EXPECT_EQ(threads(""), 1);
  EXPECT_EQ(threads("--threads 8 --keep"), 3);
  EXPECT_EQ(threads("-t2"), 2);
  EXPECT_EQ(threads("-t=0"), 2);
  EXPECT_EQ(threads("-t 8 -arch=all"), 8);
  EXPECT_EQ(threads("-t 8", {{"NVCC_APPEND_FLAGS", "--threads=2"}}), 2);
}

TEST(OutOfMemory, IsToldFromAnErrorInTheSource) {
  for (const char* said : {"g++: fatal error: Killed signal terminated program cc1plus\n", "Killed\n",
                           "nvcc error   : 'cicc' died due to signal 9 (Kill signal)\n",
                           "\ncc1plus: out of memory allocating 65536 bytes\n"}) {
    EXPECT_TRUE(ran_out_of_memory({1, "", said})) << said;
    EXPECT_FALSE(ran_out_of_memory({0, "", said})) << said;
  }
  EXPECT_TRUE(ran_out_of_memory({137, "", ""}));
  EXPECT_FALSE(
      ran_out_of_memory({1, "", "a.c:1:1: error: 'Killed' undeclared\n  die(\"out of memory\");\n"}));
}

TEST(NinjaJobs, AreOnlyRaised) {
  for (const auto& [given, raised] : StringMap{{"-v -j 1", "-v -j 6"},
                                               {"all -vj2 -k0", "all -vj6 -k0"},
                                               {"-j144", "-j144"},
                                               {"-j0", "-j0"},
                                               {"-C -j1 -Cj1 -j", "-C -j1 -Cj1 -j"},
                                               {"-jx -- -j1", "-jx -- -j1"},
                                               {"-t browse -j1", "-t browse -j1"}}) {
    EXPECT_EQ(join(with_ninja_jobs(must(shell_words(given)), 6), " "), raised);
  }
}

}  // namespace
}  // namespace wheelmill::compile
