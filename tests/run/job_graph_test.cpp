// Tests of the job graph: `needs`, outputs, conditions, cancelling and called workflows.
// memory_session.hpp lists the commands that the steps use.
#include "memory_run.hpp"

namespace wheelmill::run {
namespace {

TEST(JobGraph, StartsAJobAfterItsNeedsAndPassesOutputs) {
  MemoryRun test;
  const auto result = test.run(R"yaml(
  test:
    needs: build
    runs-on: ubuntu-latest
    steps:
      - run: echo got ${{ needs.build.outputs.wheel }}
  build:
    outputs:
      wheel: ${{ steps.make.outputs.wheel }}
    runs-on: ubuntu-latest
    steps:
      - id: make
        run: output wheel=a.whl
)yaml");
  EXPECT_EQ(result, "success");
  EXPECT_EQ(test.history, (Strings{"start build", "end build", "start test", "end test"}));
  EXPECT_EQ(test.logs["test"], "got a.whl\n");
}

TEST(JobGraph, RunsIndependentJobsAtTheSameTime) {
  MemoryRun test;
  const auto result = test.run(R"yaml(
  left:
    runs-on: ubuntu-latest
    steps:
      - run: |
          signal left
          wait right
  right:
    runs-on: ubuntu-latest
    steps:
      - run: |
          signal right
          wait left
  join:
    needs: [left, right]
    runs-on: ubuntu-latest
    steps:
      - run: echo ${{ join(needs.*.result) }}
)yaml");
  EXPECT_EQ(result, "success");
  EXPECT_EQ(test.machines.peak_sessions(), 2);
  EXPECT_EQ(test.logs["join"], "success,success\n");
}

TEST(JobGraph, ConditionsDecideWhatRunsAfterAFailure) {
  MemoryRun test;
  const auto result = test.run(R"yaml(
  build:
    runs-on: ubuntu-latest
    steps:
      - run: exit 1
  plain:
    needs: build
    runs-on: ubuntu-latest
    steps:
      - run: echo
  indirect:
    needs: plain
    runs-on: ubuntu-latest
    steps:
      - run: echo
  on-failure:
    needs: plain
    if: failure()
    runs-on: ubuntu-latest
    steps:
      - run: echo
  regardless:
    needs: build
    if: always()
    runs-on: ubuntu-latest
    steps:
      - run: echo ${{ needs.build.result }}
  unrelated:
    runs-on: ubuntu-latest
    steps:
      - run: echo
)yaml");
  EXPECT_EQ(result, "failure");
  EXPECT_EQ(test.results, (StringMap{{"build", "failure"},
                                     {"plain", "skipped"},
                                     {"indirect", "skipped"},
                                     {"on-failure", "success"},
                                     {"regardless", "success"},
                                     {"unrelated", "success"}}));
  EXPECT_THAT(test.reasons["plain"], testing::HasSubstr("needs build"));
  EXPECT_EQ(test.logs["regardless"], "failure\n");
  EXPECT_EQ(test.machines.total_sessions(), 4);
}

TEST(JobGraph, ASkippedJobSkipsItsDependentsButDoesNotFailTheRun) {
  MemoryRun test;
  const auto result = test.run(R"yaml(
  release:
    if: github.event_name == 'release'
    runs-on: ubuntu-latest
    steps:
      - run: echo
  announce:
    needs: release
    runs-on: ubuntu-latest
    steps:
      - run: echo
  report:
    needs: release
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - run: echo ${{ needs.release.result }}
)yaml");
  EXPECT_EQ(result, "success");
  EXPECT_EQ(test.results,
            (StringMap{{"release", "skipped"}, {"announce", "skipped"}, {"report", "success"}}));
  EXPECT_EQ(test.logs["report"], "skipped\n");
}

TEST(JobGraph, AFailedStepSkipsLaterStepsUnlessTheirConditionHolds) {
  MemoryRun test;
  const auto result = test.run(R"yaml(
  build:
    runs-on: ubuntu-latest
    steps:
      - id: lint
        continue-on-error: true
        run: exit 1
      - run: |
          echo lint ${{ steps.lint.outcome }}
          exit 2
      - run: echo not reached
      - if: failure()
        run: echo job ${{ job.status }}
)yaml");
  EXPECT_EQ(result, "failure");
  EXPECT_EQ(test.logs["build"], "lint failure\njob failure\n");
}

TEST(JobGraph, ContinueOnErrorLetsDependentsRun) {
  MemoryRun test;
  const auto result = test.run(R"yaml(
  flaky:
    continue-on-error: true
    runs-on: ubuntu-latest
    steps:
      - run: exit 1
  next:
    needs: flaky
    runs-on: ubuntu-latest
    steps:
      - run: echo ${{ needs.flaky.result }}
)yaml");
  EXPECT_EQ(result, "success");
  EXPECT_EQ(test.results, (StringMap{{"flaky", "failure"}, {"next", "success"}}));
  EXPECT_EQ(test.logs["next"], "success\n");
}

TEST(JobGraph, RetriesAJobWhoseMachineIsLost) {
  MemoryRun test;
  test.options.runners.usual.slurm.retries = 2;
  const auto result = test.run(R"yaml(
  build:
    runs-on: ubuntu-latest
    steps:
      - run: lose-machine
)yaml");
  EXPECT_EQ(result, "failure");
  EXPECT_EQ(test.machines.total_sessions(), 3);
  EXPECT_EQ(test.history, (Strings{"start build", "end build"}));
  EXPECT_THAT(test.reasons["build"], testing::HasSubstr("machine was lost"));
}

TEST(Cancelling, StopsRunningStepsAndRunsOnlyCleanUpSteps) {
  MemoryRun test;
  const auto result = test.run(R"yaml(
  build:
    runs-on: ubuntu-latest
    steps:
      - run: |
          signal building
          wait never
      - run: echo not reached
      - if: failure()
        run: echo not reached
      - if: cancelled()
        run: echo cancelled
      - if: always()
        run: echo always
  user:
    runs-on: ubuntu-latest
    steps:
      - run: |
          wait building
          press-ctrl-c
          wait never
  later:
    needs: build
    runs-on: ubuntu-latest
    steps:
      - run: echo
  regardless:
    needs: build
    if: always()
    runs-on: ubuntu-latest
    steps:
      - run: echo
)yaml");
  EXPECT_EQ(result, "cancelled");
  EXPECT_EQ(test.results, (StringMap{{"build", "cancelled"},
                                     {"user", "cancelled"},
                                     {"later", "cancelled"},
                                     {"regardless", "cancelled"}}));
  EXPECT_EQ(test.logs["build"], "cancelled\nalways\n");
  EXPECT_EQ(test.machines.total_sessions(), 2);
}

TEST(Cancelling, LetsARunningAlwaysStepFinish) {
  MemoryRun test;
  const auto result = test.run(R"yaml(
  upload:
    runs-on: ubuntu-latest
    steps:
      - if: always()
        run: |
          signal uploading
          wait cancelled
          echo uploaded
  user:
    runs-on: ubuntu-latest
    steps:
      - run: |
          wait uploading
          press-ctrl-c
          wait never
      - if: cancelled()
        run: signal cancelled
)yaml");
  EXPECT_EQ(result, "cancelled");
  EXPECT_EQ(test.logs["upload"], "uploaded\n");
}

TEST(Cancelling, BeforeTheRunStartsOpensNoSession) {
  MemoryRun test;
  test.machines.ctrl_c.request_stop();
  const auto result = test.run(R"yaml(
  build:
    runs-on: ubuntu-latest
    steps:
      - run: echo
)yaml");
  EXPECT_EQ(result, "cancelled");
  EXPECT_EQ(test.results, (StringMap{{"build", "cancelled"}}));
  EXPECT_EQ(test.machines.total_sessions(), 0);
}

TEST(CalledWorkflow, GetsInputsAndReturnsOutputs) {
  MemoryRun test;
  test.called_workflows["build.yml"] = R"yaml(
on:
  workflow_call:
    inputs:
      cuda: {type: string}
    outputs:
      wheel:
        value: ${{ jobs.build.outputs.wheel }}
jobs:
  build:
    outputs:
      wheel: ${{ steps.make.outputs.wheel }}
    runs-on: ubuntu-latest
    steps:
      - id: make
        run: output wheel=cu${{ inputs.cuda }}.whl
)yaml";
  const auto result = test.run(R"yaml(
  call:
    uses: ./.github/workflows/build.yml
    with: {cuda: '12.9'}
  publish:
    needs: call
    runs-on: ubuntu-latest
    steps:
      - run: echo ${{ needs.call.outputs.wheel }}
)yaml");
  EXPECT_EQ(result, "success");
  EXPECT_EQ(test.history,
            (Strings{"start call / build", "end call / build", "start publish", "end publish"}));
  EXPECT_EQ(test.logs["publish"], "cu12.9.whl\n");
}

TEST(CalledWorkflow, FailFastInTheCallerCancelsTheCalledJobs) {
  MemoryRun test;
  test.called_workflows["build.yml"] = R"yaml(
on:
  workflow_call:
    inputs:
      role: {type: string}
jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - if: inputs.role == 'fails'
        run: |
          wait started
          exit 1
      - run: |
          signal started
          wait never
)yaml";
  const auto result = test.run(R"yaml(
  call:
    strategy:
      matrix:
        role: [fails, waits]
    uses: ./.github/workflows/build.yml
    with:
      role: ${{ matrix.role }}
  publish:
    needs: call
    runs-on: ubuntu-latest
    steps:
      - run: echo
)yaml");
  EXPECT_EQ(result, "failure");
  EXPECT_EQ(test.results, (StringMap{{"call (fails) / build", "failure"},
                                     {"call (waits) / build", "cancelled"},
                                     {"publish", "skipped"}}));
}

}  // namespace
}  // namespace wheelmill::run
