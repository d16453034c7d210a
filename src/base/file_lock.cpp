#include "base/file_lock.hpp"

#include "base/files.hpp"
#include "base/lock.hpp"

namespace wheelmill {

Result<FileLock> FileLock::take(const std::string& path, const std::function<void()>& on_interrupt) {
  TRY(make_directories(parent_path(path)));
  return FileLock(path, TRY(open_and_lock(path, {.on_interrupt = on_interrupt})));
}

Result<std::optional<FileLock>> FileLock::try_take(const std::string& path) {
  TRY(make_directories(parent_path(path)));
  auto file = open_and_lock(path, {.wait = false});
  if (!file && file.error().kind == Error::Kind::in_use) return std::nullopt;
  return FileLock(path, TRY(std::move(file)));
}

bool FileLock::is_held(const std::string& path) { return is_locked_exclusively(path); }

FileLock& FileLock::operator=(FileLock&& other) noexcept {
  const FileLock released(std::move(*this));
  path_ = std::move(other.path_);
  file_ = std::move(other.file_);
  return *this;
}

FileLock::~FileLock() {
  // If this lock was a lease that expired, the file at this path now belongs to another holder.
  if (file_ && refers_to(path_, file_)) best_effort(remove_tree(path_));
}

}  // namespace wheelmill
