#include "base/directory_lock.hpp"

#include <unistd.h>

#include <cerrno>

#include "base/files.hpp"

namespace wheelmill {
namespace {

constexpr std::string_view lock_file_name = "lock";

}  // namespace

Result<DirectoryLock> DirectoryLock::take(const std::string& directory, const LockRequest& request) {
  auto file = open_and_lock(join_path(directory, lock_file_name), request);
  if (file) return DirectoryLock(directory, *std::move(file));
  // Users know the directory, not the lock file in it.
  if (file.error().kind == Error::Kind::in_use)
    return fail("{} is in use", directory).as(Error::Kind::in_use);
  return fail_system(file.error().system_code, "lock", directory);
}

Result<DirectoryLock> DirectoryLock::shared(const std::string& directory,
                                            const std::function<void()>& on_wait) {
  if (on_wait && is_held_exclusively(directory)) on_wait();
  return take(directory, {.mode = LockMode::shared});
}

Result<DirectoryLock> DirectoryLock::exclusive(const std::string& directory) { return take(directory, {}); }

Result<DirectoryLock> DirectoryLock::try_exclusive(const std::string& directory) {
  return take(directory, {.wait = false});
}

bool DirectoryLock::is_held_exclusively(const std::string& directory) {
  return is_locked_exclusively(join_path(directory, lock_file_name));
}

Result<> DirectoryLock::remove_directory() {
  if (link_info(directory_).value_or(FileInfo{}).kind != FileKind::directory) return remove_tree(directory_);
  for (const auto& name : TRY(list_directory(directory_))) {
    if (name != lock_file_name) TRY(remove_tree(join_path(directory_, name)));
  }
  TRY(remove_tree(join_path(directory_, lock_file_name)));
  release();
  // A process that is testing the lock right now can prevent the removal. That is harmless, because the
  // directory holds no data.
  if (rmdir(directory_.c_str()) != 0 && errno != ENOENT && errno != ENOTEMPTY)
    return fail_errno("remove", directory_);
  return {};
}

}  // namespace wheelmill
