#include "compile/activity.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "base/files.hpp"
#include "compile/system.hpp"

namespace wheelmill::compile {
namespace {

std::string calls_directory(const std::string& log) { return log + ".calls"; }

}  // namespace

void read_new_records(const std::string& log, uint64_t offset, Activity& activity) {
  constexpr uint64_t max_bytes = uint64_t{1} << 20;
  const auto info = file_info(log);
  if (!info || info->kind != FileKind::file || info->size <= offset) return;
  const auto file = open_file(log, O_RDONLY);
  if (!file) return;
  auto& text = activity.records;
  text.resize(std::min(info->size - offset, max_bytes));
  text.resize(read_at(file->get(), text, offset));
  activity.has_more = text.size() == max_bytes;
  // A line that fills the whole buffer is damaged. It is returned anyway, so that the reader can skip it.
  if (!activity.has_more || text.contains('\n')) text.resize(text.rfind('\n') + 1);
}

void append_records(const std::string& log, std::string_view lines) {
  best_effort(append_to_file(log, lines));
  best_effort(append_to_file(news_path(log), "!"));
}

LauncherStatus::LauncherStatus(const std::string& log) {
  if (log.empty()) return;
  if (auto lock = FileLock::take(join_path(calls_directory(log), random_name()))) lock_ = std::move(*lock);
}

void LauncherStatus::add_working_threads(int change) {
  const std::lock_guard lock(mutex_);
  working_ += change;
  write_state();
}

void LauncherStatus::note_wait(WaitReason awaited) {
  const std::lock_guard lock(mutex_);
  awaited_ = awaited;
  write_state();
}

// The state is stored as the file's size, because setting a size works even on a full disk.
void LauncherStatus::write_state() const {
  const auto state = working_ > 0 ? WaitReason::nothing : awaited_;
  if (lock_) std::ignore = ftruncate(lock_->descriptor(), static_cast<off_t>(state));
}

Activity read_launchers(const std::string& log) {
  Activity activity;
  for (const auto& name : list_directory(calls_directory(log)).value_or(Strings{})) {
    const auto path = join_path(calls_directory(log), name);
    const auto info = file_info(path);
    if (!info || info->kind != FileKind::file || !FileLock::is_held(path)) continue;
    ++(info->size == 0 ? activity.running : activity.waiting);
    if (info->size <= static_cast<uint64_t>(WaitReason::memory))
      activity.awaited = std::max(activity.awaited, static_cast<WaitReason>(info->size));
  }
  return activity;
}

Activity read_activity(const std::string& log, uint64_t offset) {
  auto activity = log.empty() ? Activity{} : read_launchers(log);
  activity.memory_bytes = memory_of_own_tree();
  if (!log.empty()) read_new_records(log, offset, activity);
  return activity;
}

}  // namespace wheelmill::compile
