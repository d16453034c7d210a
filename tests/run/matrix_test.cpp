// Tests of matrix scheduling: `max-parallel`, computed matrices and `fail-fast`.
// memory_session.hpp lists the commands that the steps use.
#include "memory_run.hpp"

namespace wheelmill::run {
namespace {

TEST(MatrixJobs, MaxParallelOfOneRunsCellsInOrder) {
  MemoryRun test;
  const auto result = test.run(R"yaml(
  build:
    strategy:
      max-parallel: 1
      matrix:
        n: [1, 2, 3]
    runs-on: ubuntu-latest
    steps:
      - run: echo
)yaml");
  EXPECT_EQ(result, "success");
  EXPECT_EQ(test.history, (Strings{"start build (1)", "end build (1)", "start build (2)", "end build (2)",
                                   "start build (3)", "end build (3)"}));
}

// Cell 1 keeps one slot until cell 4 has started, so cells 2, 3 and 4 must share the other slot.
TEST(MatrixJobs, MaxParallelReusesAFreeSlot) {
  MemoryRun test;
  const auto result = test.run(R"yaml(
  build:
    strategy:
      max-parallel: 2
      matrix:
        n: [1, 2, 3, 4]
    runs-on: ubuntu-latest
    steps:
      - run: signal started-${{ matrix.n }}
      - if: matrix.n == 1
        run: wait started-4
      - run: wait started-1
)yaml");
  EXPECT_EQ(result, "success");
  EXPECT_EQ(test.machines.peak_sessions(), 2);
  EXPECT_EQ(test.machines.total_sessions(), 4);
}

TEST(MatrixJobs, TheRunnersLimitAppliesAcrossJobs) {
  MemoryRun test;
  test.options.runners.usual.max_jobs = 1;
  const auto result = test.run(R"yaml(
  build:
    strategy:
      matrix:
        n: [1, 2, 3]
    runs-on: ubuntu-latest
    steps:
      - run: echo
  lint:
    strategy:
      matrix:
        n: [1, 2, 3]
    runs-on: ubuntu-latest
    steps:
      - run: echo
)yaml");
  EXPECT_EQ(result, "success");
  EXPECT_EQ(test.machines.peak_sessions(), 1);
  EXPECT_EQ(test.machines.total_sessions(), 6);
}

TEST(MatrixJobs, TheParallelOptionLimitsLocalJobs) {
  MemoryRun test;
  test.options.runners.usual = {};
  test.options.parallel_jobs = 1;
  const auto result = test.run(R"yaml(
  build:
    strategy:
      matrix:
        n: [1, 2, 3]
    runs-on: ubuntu-latest
    steps:
      - run: echo
  lint:
    strategy:
      matrix:
        n: [1, 2, 3]
    runs-on: ubuntu-latest
    steps:
      - run: echo
)yaml");
  EXPECT_EQ(result, "success");
  EXPECT_EQ(test.machines.peak_sessions(), 1);
  EXPECT_EQ(test.machines.total_sessions(), 6);
}

TEST(MatrixJobs, AnEarlierJobCanComputeTheMatrix) {
  MemoryRun test;
  const auto result = test.run(R"yaml(
  plan:
    outputs:
      versions: ${{ steps.list.outputs.versions }}
    runs-on: ubuntu-latest
    steps:
      - id: list
        run: output versions=["cu126","cu129"]
  build:
    needs: plan
    strategy:
      matrix:
        cuda: ${{ fromJSON(needs.plan.outputs.versions) }}
    runs-on: ubuntu-latest
    steps:
      - run: echo ${{ matrix.cuda }} of ${{ strategy.job-total }}
)yaml");
  EXPECT_EQ(result, "success");
  EXPECT_EQ(test.results,
            (StringMap{{"plan", "success"}, {"build (cu126)", "success"}, {"build (cu129)", "success"}}));
  EXPECT_EQ(test.logs["build (cu129)"], "cu129 of 2\n");
}

TEST(MatrixJobs, AnInvalidComputedMatrixFailsTheJob) {
  MemoryRun test;
  const auto result = test.run(R"yaml(
  plan:
    outputs:
      versions: ${{ steps.list.outputs.versions }}
    runs-on: ubuntu-latest
    steps:
      - id: list
        run: output versions=[oops
  build:
    needs: plan
    strategy:
      matrix:
        cuda: ${{ fromJSON(needs.plan.outputs.versions) }}
    runs-on: ubuntu-latest
    steps:
      - run: echo
)yaml");
  EXPECT_EQ(result, "failure");
  EXPECT_EQ(test.results, (StringMap{{"plan", "success"}, {"build", "failure"}}));
  EXPECT_THAT(test.reasons["build"], testing::HasSubstr("test.yml:"));
  EXPECT_EQ(test.machines.total_sessions(), 1);
}

TEST(MatrixJobs, MergesTheOutputsOfAllCells) {
  MemoryRun test;
  const auto result = test.run(R"yaml(
  build:
    strategy:
      matrix:
        os: [linux, windows]
    outputs:
      linux: ${{ steps.make.outputs.linux }}
      windows: ${{ steps.make.outputs.windows }}
    runs-on: ubuntu-latest
    steps:
      - id: make
        run: output ${{ matrix.os }}=${{ matrix.os }}.whl
  publish:
    needs: build
    runs-on: ubuntu-latest
    steps:
      - run: echo ${{ needs.build.outputs.linux }} ${{ needs.build.outputs.windows }}
)yaml");
  EXPECT_EQ(result, "success");
  EXPECT_EQ(test.logs["publish"], "linux.whl windows.whl\n");
}

TEST(FailFast, CancelsRunningAndQueuedCellsButNotOtherJobs) {
  MemoryRun test;
  const auto result = test.run(R"yaml(
  build:
    strategy:
      max-parallel: 2
      matrix:
        n: [1, 2, 3]
    runs-on: ubuntu-latest
    steps:
      - if: matrix.n == 1
        run: |
          wait started
          exit 1
      - run: |
          signal started
          wait never
      - if: cancelled()
        run: signal cancelled
  other:
    runs-on: ubuntu-latest
    steps:
      - run: wait cancelled
)yaml");
  EXPECT_EQ(result, "failure");
  EXPECT_EQ(test.results, (StringMap{{"build (1)", "failure"},
                                     {"build (2)", "cancelled"},
                                     {"build (3)", "cancelled"},
                                     {"other", "success"}}));
  EXPECT_THAT(test.reasons["build (2)"], testing::HasSubstr("build (1) failed"));
  EXPECT_THAT(test.reasons["build (3)"], testing::HasSubstr("fail-fast"));
  EXPECT_EQ(test.machines.total_sessions(), 3);
}

TEST(FailFast, CanBeTurnedOff) {
  MemoryRun test;
  const auto result = test.run(R"yaml(
  build:
    strategy:
      fail-fast: false
      max-parallel: 1
      matrix:
        status: [1, 0]
    runs-on: ubuntu-latest
    steps:
      - run: exit ${{ matrix.status }}
  publish:
    needs: build
    runs-on: ubuntu-latest
    steps:
      - run: echo
)yaml");
  EXPECT_EQ(result, "failure");
  EXPECT_EQ(test.results,
            (StringMap{{"build (1)", "failure"}, {"build (0)", "success"}, {"publish", "skipped"}}));
}

TEST(FailFast, IgnoresACellWithContinueOnError) {
  MemoryRun test;
  const auto result = test.run(R"yaml(
  build:
    continue-on-error: ${{ matrix.status == 1 }}
    strategy:
      max-parallel: 1
      matrix:
        status: [1, 0]
    runs-on: ubuntu-latest
    steps:
      - run: exit ${{ matrix.status }}
  publish:
    needs: build
    runs-on: ubuntu-latest
    steps:
      - run: echo
)yaml");
  EXPECT_EQ(result, "success");
  EXPECT_EQ(test.results,
            (StringMap{{"build (1)", "failure"}, {"build (0)", "success"}, {"publish", "success"}}));
}

}  // namespace
}  // namespace wheelmill::run
