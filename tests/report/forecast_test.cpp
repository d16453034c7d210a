#include "report/sample_run.hpp"
#include "support/support.hpp"

namespace wheelmill::report {
namespace {

TEST(Forecast, HasNoEstimateUnlessTheSameCellSucceeded) {
  Forecast forecast({"a"});
  Tally tally;
  const auto& job = add_cell(tally, "a", {{"py", 1}});
  EXPECT_FALSE(forecast.left_of(tally, at_second(0)));
  forecast.learn(SampleHistory()
                     .cell("a", {{"py", 2}}, {{"Build", 60}})
                     .cell("a", {{"py", 1}}, {{"Build", 5}}, store::Conclusion::failure)
                     .cell("a", {{"py", 1}}, {}, store::Conclusion::success, "3")
                     .events);
  EXPECT_FALSE(forecast.left_of(job, at_second(0)));
  EXPECT_FALSE(forecast.left_of(tally, at_second(0)));
}

TEST(Forecast, UsesTheCurrentStepAndFallsBackToASlowerRun) {
  Forecast forecast;
  for (const int build : {60, 7200})
    forecast.learn(SampleHistory().cell("a", {}, {{"Fetch", 10}, {"Build", build}, {"Test", 20}}).events);
  Tally tally;
  auto& job = add_cell(tally, "a");
  EXPECT_EQ(forecast.left_of(job, at_second(0)), 90);
  begin_step(job, "Fetch", 0);
  EXPECT_EQ(forecast.left_of(job, at_second(25)), 80);
  begin_step(job, "Build", 300);
  EXPECT_EQ(forecast.left_of(job, at_second(315)), 65);
  EXPECT_EQ(forecast.left_of(job, at_second(500)), 7020);
  EXPECT_FALSE(forecast.left_of(job, at_second(20'000)));
}

TEST(Forecast, AddsWaitingCellsAndThePlannedJobsAfterThem) {
  SampleHistory past;
  for (const int py : {1, 2, 3}) past.cell("build", {{"py", py}}, {{"Build", 100}});
  past.cell("release/push", {}, {{"Push", 30}});
  Tally tally;
  for (const int py : {1, 2, 3}) add_cell(tally, "build", {{"py", py}});
  begin_step(tally.jobs[0], "Build", 0);
  begin_step(tally.jobs[1], "Build", 20);
  const auto left = [&](const Strings& planned) {
    Forecast forecast(planned);
    forecast.learn(past.events);
    return forecast.left_of(tally, at_second(40));
  };
  EXPECT_EQ(left({"build"}), 160);
  EXPECT_EQ(left({"build", "release"}), 190);
  EXPECT_FALSE(left({"build", "release", "new"}));
}

}  // namespace
}  // namespace wheelmill::report
