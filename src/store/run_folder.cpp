#include "store/run_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>

#include "base/files.hpp"

namespace wheelmill::store {

RunFolder::RunFolder(std::string id, std::string path, Fd hold)
    : id_(std::move(id)), path_(std::move(path)), hold_(std::move(hold)) {}

Result<RunFolder> RunFolder::create(const std::string& runs) {
  TRY(make_folders(runs));
  int64_t number = 0;
  for (const auto& name : TRY(list_folder(runs))) number = std::max(number, parse_integer(name).value_or(0));
  std::string path;
  do {
    path = fmt::format("{}/{}", runs, ++number);
  } while (mkdir(path.c_str(), 0777) != 0 && errno == EEXIST);
  if (!is_folder(path))
    return fail_errno("make a folder in", runs).help("WHEELMILL_HOME chooses where runs are kept");

  auto folder = TRY(open(runs, std::to_string(number)));
  TRY(write_file(path + "/format", "1\n"));
  TRY(make_folders(folder.logs()));
  TRY(make_folders(folder.scratch(), 0700));
  folder.running_ = TRY(open_file(folder.logs(), O_RDONLY | O_DIRECTORY));
  flock(folder.running_.get(), LOCK_EX);
  return folder;
}

Result<RunFolder> RunFolder::open(const std::string& runs, const std::string& id) {
  const auto path = join_path(runs, id);
  Fd hold = TRY(open_file(path, O_RDONLY | O_DIRECTORY));
  flock(hold.get(), LOCK_SH);
  return RunFolder(id, path, std::move(hold));
}

RunFolder::~RunFolder() {
  if (running_) best_effort(remove_tree(scratch()));
}

bool RunFolder::is_running() const {
  const auto folder = open_file(logs(), O_RDONLY | O_DIRECTORY);
  return folder && flock(folder->get(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

std::string RunFolder::stem_of(const JobQueued& cell) const {
  return fmt::format("{}/{}-{}", logs(), cell.job + 1, replace_all(cell.id, "/", "-").substr(0, 100));
}

Result<> RunFolder::record(const Event& event) {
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
  if (!(log != nullptr ? write_all(file.get(), log->lines) : write_all(file.get(), log_text(event)))) {
    return fail_errno("write", path);
  }
  if (std::holds_alternative<JobFinished>(event)) open_logs_.erase(*job);
  return {};
}

void remove_abandoned_scratch(const std::string& runs) {
  for (const auto& name : list_folder(runs).value_or(Strings{})) {
    const auto path = join_path(runs, name);
    if (!is_folder(path + "/scratch")) continue;
    const auto folder = open_file(path, O_RDONLY | O_DIRECTORY);
    if (folder && flock(folder->get(), LOCK_EX | LOCK_NB) == 0) best_effort(remove_tree(path + "/scratch"));
  }
}

}  // namespace wheelmill::store
