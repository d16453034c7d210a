#include "store/runs/run_directory.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cmath>

#include "base/files.hpp"

namespace wheelmill::store {
namespace {

std::string status_directory(const std::string& run) { return run + "/status"; }

}  // namespace

RunDirectory::RunDirectory(std::string id, std::string path, DirectoryLock in_use)
    : id_(std::move(id)), path_(std::move(path)), in_use_(std::move(in_use)) {}

Result<RunDirectory> RunDirectory::create(const std::string& runs) {
  TRY(make_directories(runs, 0700));
  int64_t number = 0;
  for (const auto& name : TRY(list_directory(runs)))
    number = std::max(number, parse_integer(name).value_or(0));
  std::string path;
  do {
    path = fmt::format("{}/{}", runs, ++number);
  } while (mkdir(path.c_str(), 0700) != 0 && errno == EEXIST);
  if (!is_directory(path))
    return fail_errno("make a directory in", runs).help("WHEELMILL_HOME chooses where runs are kept");

  auto directory = TRY(open(runs, std::to_string(number)));
  TRY(write_file(path + "/format", "1\n"));
  TRY(make_directories(directory.logs()));
  TRY(make_directories(directory.scratch(), 0700));
  TRY(make_directories(status_directory(path)));
  TRY(write_file(status_directory(path) + "/running", ""));
  // On a file system without locks the run still works, but other processes cannot tell that it is running.
  auto running = DirectoryLock::exclusive(status_directory(path));
  directory.running_ = TRY(running ? std::move(running) : DirectoryLock::shared(status_directory(path)));
  return directory;
}

Result<RunDirectory> RunDirectory::open(const std::string& runs, const std::string& id) {
  const auto path = join_path(runs, id);
  auto in_use = DirectoryLock::shared(path);
  // A run on a read-only file system can be read without a lock.
  if (!in_use && !is_directory(path)) return std::unexpected(in_use.error());
  return RunDirectory(id, path, in_use ? *std::move(in_use) : DirectoryLock());
}

RunDirectory::~RunDirectory() {
  if (running_.is_held()) best_effort(remove_tree(scratch()));
}

bool RunDirectory::is_running() const { return DirectoryLock::is_held_exclusively(status_directory(path_)); }

std::string RunDirectory::stem_of(const JobQueued& cell) const {
  return fmt::format("{}/{}-{}", logs(), cell.job + 1, replace_all(cell.id, "/", "-").substr(0, 100));
}

Result<> RunDirectory::record(const Event& event) {
  if (const auto* end = std::get_if<RunFinished>(&event)) {
    const auto status = status_directory(path_);
    return rename_path(status + "/running", fmt::format("{}/{}-{}", status, name_of(end->conclusion),
                                                        std::llround(end->seconds * 1000)));
  }
  const JobNumber* job = job_of(event);
  if (job == nullptr) return {};
  if (const auto* queued = std::get_if<JobQueued>(&event)) {
    stems_[*job] = stem_of(*queued);
    return {};
  }
  if (const auto* summary = std::get_if<StepSummary>(&event)) {
    const auto summaries = stems_.at(*job) + ".md";
    return append_to_file(summaries,
                          (is_file(summaries) ? "\n\n" : "") + std::string(without_bom(summary->markdown)));
  }

  const auto path = stems_.at(*job) + ".log";
  Fd& file = open_logs_[*job];
  if (!file) file = TRY(open_file(path, O_WRONLY | O_CREAT | O_APPEND));
  const auto* log = std::get_if<Log>(&event);
  TRY(log != nullptr ? write_all(file.get(), log->lines, path)
                     : write_all(file.get(), log_text(event), path));
  if (std::holds_alternative<JobFinished>(event)) open_logs_.erase(*job);
  return {};
}

std::optional<RunFinished> read_run_end(const std::string& run) {
  for (const auto& name : list_directory(status_directory(run)).value_or(Strings{})) {
    const auto parts = split(name, '-');
    const auto milliseconds = static_cast<double>(parse_integer(parts.back()).value_or(0));
    for (const auto conclusion :
         {Conclusion::success, Conclusion::failure, Conclusion::cancelled, Conclusion::skipped}) {
      if (parts.front() == name_of(conclusion)) return RunFinished{conclusion, milliseconds / 1000};
    }
  }
  return std::nullopt;
}

void remove_abandoned_scratch(const std::string& runs) {
  for (const auto& name : list_directory(runs).value_or(Strings{})) {
    const auto path = join_path(runs, name);
    if (!is_directory(path + "/scratch")) continue;
    if (const auto lock = DirectoryLock::try_exclusive(path)) best_effort(remove_tree(path + "/scratch"));
  }
}

}  // namespace wheelmill::store
