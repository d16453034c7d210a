#include "compile/launcher/launch.hpp"

#include "compile/admission/cgroup.hpp"
#include "compile/executor/local_executor.hpp"
#include "compile/executor/peaks.hpp"
#include "compile/record.hpp"
#include "support/support.hpp"

namespace wheelmill::compile {
namespace {

class FailingStorage final : public Storage {
 public:
  explicit FailingStorage(StorageFailure::Kind kind)
      : failure_(StorageFailure{kind, "the storage is down"}) {}

  StorageResult<std::optional<std::string>> get(Section /*section*/, const std::string& /*key*/) override {
    return failure_;
  }
  StorageResult<> put(Section /*section*/, const std::string& /*key*/, std::string_view /*value*/) override {
    return failure_;
  }
  StorageResult<> remove(Section /*section*/, const std::string& /*key*/) override { return failure_; }
  StorageResult<std::unique_ptr<KeyClaim>> claim(const std::string& /*key*/,
                                                 IfClaimed /*if_claimed*/) override {
    return failure_;
  }

 private:
  std::unexpected<StorageFailure> failure_;
};

// Fails its first task, and passes the later ones to another executor.
class ExecutorThatFailsOnce final : public Executor {
 public:
  explicit ExecutorThatFailsOnce(Executor& next) : next_(next) {}

  Result<TaskResult> run(const Task& task, CpuSlot& slot) override {
    if (!std::exchange(has_failed_, true)) return fail("the executor is down");
    return next_.run(task, slot);
  }

 private:
  Executor& next_;
  bool has_failed_ = false;
};

class Launcher : public testing::Test {
 protected:
  std::string path(std::string_view name) const { return join_path(directory.path(), name); }

  static Command command_of(const Strings& words) {
    return {.arguments = words,
            .environment = current_environment(),
            .program = find_program(words.front(), environment_value("PATH")).value()};
  }

  // Compiles a small file with gcc, checks that this succeeds, and returns the compile's record.
  Record compile_with(Storage& used_storage, Executor& used_executor) {
    must(write_file(path("a.c"), "int a;"));
    must(remove_tree(path("a.o")));
    const Strings words{"gcc", "-c", path("a.c"), "-o", path("a.o")};
    const auto call = parse_gcc_call({words.begin() + 1, words.end()});
    EXPECT_EQ(launch({settings, used_storage, used_executor}, Driver::gcc, command_of(words), call), 0);
    EXPECT_THAT(must(read_file(path("a.o"))), testing::StartsWith("\177ELF"));
    return parse_records(must(read_file(settings.log))).back();
  }

  Result<TaskResult> run_task(const Task& task) {
    LauncherStatus status("");
    CpuSlot slot(settings, status);
    return executor.run(task, slot);
  }

  TemporaryDirectory directory = must(TemporaryDirectory::create());
  Settings settings{.objects = path("objects"),
                    .ledger = path("ledger"),
                    .log = path("log"),
                    .options = fit_to_machine({})};
  LocalStorage storage{settings.objects};
  LocalExecutor executor{storage};
};

TEST_F(Launcher, CompilesAgainWhenTheStorageFails) {
  EXPECT_EQ(compile_with(storage, executor).outcome, Outcome::compiled);
  for (const auto kind : {StorageFailure::Kind::error, StorageFailure::Kind::timeout}) {
    FailingStorage failing(kind);
    const auto record = compile_with(failing, executor);
    EXPECT_EQ(record.outcome, Outcome::uncached);
    EXPECT_EQ(record.reason, "the storage is down");
  }
  EXPECT_EQ(compile_with(storage, executor).outcome, Outcome::reused);
}

TEST_F(Launcher, RunsTheCallUnchangedWhenTheExecutorFails) {
  ExecutorThatFailsOnce failing(executor);
  const auto record = compile_with(storage, failing);
  EXPECT_EQ(record.outcome, Outcome::uncached);
  EXPECT_EQ(record.reason, "the executor is down");
}

TEST_F(Launcher, LocalExecutorChecksTheDeclaredFiles) {
  Task task{.command = command_of({"cp", path("in"), path("out")}),
            .files = TaskFiles{{path("in")}, {path("out")}}};
  EXPECT_EQ(error_of(run_task(task)), "an input file of cp is missing");
  must(write_file(path("in"), "text"));
  EXPECT_EQ(must(run_task(task)).captured.status, 0);
  task.files->outputs.push_back(path("other"));
  EXPECT_EQ(error_of(run_task(task)), "cp did not write all of its output files");
}

TEST_F(Launcher, LocalExecutorReturnsAFailedToolAsAResult) {
  const Task task{.command = command_of({"sh", "-c", "echo wrong >&2; exit 3"}),
                  .files = TaskFiles{.outputs = {path("out")}}};
  const auto captured = must(run_task(task)).captured;
  EXPECT_EQ(captured.status, 3);
  EXPECT_EQ(captured.error, "wrong\n");
}

TEST_F(Launcher, LocalExecutorRecordsThePeakMemory) {
  const Task task{.command = command_of({"true"}), .source = "src/a.c", .default_bytes = gigabyte};
  EXPECT_EQ(expected_peak(storage, task), gigabyte);
  const uint64_t peak = must(run_task(task)).peak_bytes;
  EXPECT_EQ(expected_peak(storage, task), peak + peak / 10);
}

}  // namespace
}  // namespace wheelmill::compile
