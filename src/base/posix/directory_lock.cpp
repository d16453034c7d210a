#include "base/directory_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "base/files.hpp"

namespace wheelmill {
namespace {

constexpr std::string_view lock_file_name = "lock";

bool is_open_as(const std::string& path, const Fd& file) {
  struct stat named{};
  struct stat opened{};
  return stat(path.c_str(), &named) == 0 && fstat(file.get(), &opened) == 0 && named.st_ino == opened.st_ino;
}

}  // namespace

Result<DirectoryLock> DirectoryLock::take(const std::string& directory, int operation) {
  const auto path = join_path(directory, lock_file_name);
  const bool is_shared = (operation & LOCK_SH) != 0;
  for (;;) {
    Fd file(open(path.c_str(), (is_shared ? O_RDONLY : O_RDWR) | O_CREAT | O_CLOEXEC, 0666));
    if (!file) return fail_errno("lock", directory);
    if (flock(file.get(), operation) == 0) {
      // The last holder may have removed the file, and a lock on a removed file keeps nobody out.
      if (is_open_as(path, file)) return DirectoryLock(directory, std::move(file));
    } else if (errno == EWOULDBLOCK) {
      return fail("{} is in use", directory);
    } else if (is_shared && errno == ENOSYS) {
      // Lustre without its `flock` option. Nobody can take the exclusive lock there either.
      return DirectoryLock(directory, std::move(file));
    } else if (errno != EINTR && errno != ESTALE) {
      return fail_errno("lock", directory);
    }
  }
}

Result<DirectoryLock> DirectoryLock::shared(const std::string& directory,
                                            const std::function<void()>& on_wait) {
  if (on_wait && is_held_exclusively(directory)) on_wait();
  return take(directory, LOCK_SH);
}

Result<DirectoryLock> DirectoryLock::exclusive(const std::string& directory) {
  return take(directory, LOCK_EX);
}

Result<DirectoryLock> DirectoryLock::try_exclusive(const std::string& directory) {
  return take(directory, LOCK_EX | LOCK_NB);
}

bool DirectoryLock::is_held_exclusively(const std::string& directory) {
  const auto file = open_file(join_path(directory, lock_file_name), O_RDONLY);
  return file && flock(file->get(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

Result<> DirectoryLock::remove_directory() {
  if (link_info(directory_).value_or(FileInfo{}).kind != FileKind::directory) return remove_tree(directory_);
  for (const auto& name : TRY(list_directory(directory_))) {
    if (name != lock_file_name) TRY(remove_tree(join_path(directory_, name)));
  }
  TRY(remove_tree(join_path(directory_, lock_file_name)));
  release();
  // A process that is just testing the lock may keep the empty directory alive. It holds no data.
  if (rmdir(directory_.c_str()) != 0 && errno != ENOENT && errno != ENOTEMPTY)
    return fail_errno("remove", directory_);
  return {};
}

}  // namespace wheelmill
