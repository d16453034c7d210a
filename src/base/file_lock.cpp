#include "base/file_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "base/files.hpp"

namespace wheelmill {
namespace {

bool still_names(const std::string& path, const Fd& file) {
  struct stat named{};
  struct stat open{};
  return stat(path.c_str(), &named) == 0 && fstat(file.get(), &open) == 0 && named.st_ino == open.st_ino;
}

}  // namespace

Result<FileLock> FileLock::take(const std::string& path, const std::function<void()>& on_interrupt) {
  return *TRY(lock(path, LOCK_EX, on_interrupt));
}

Result<std::optional<FileLock>> FileLock::try_take(const std::string& path) {
  return lock(path, LOCK_EX | LOCK_NB);
}

bool FileLock::is_held(const std::string& path) {
  const auto file = open_file(path, O_RDONLY);
  return file && flock(file->get(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

Result<std::optional<FileLock>> FileLock::lock(const std::string& path, int operation,
                                               const std::function<void()>& on_interrupt) {
  TRY(make_directories(parent_path(path)));
  for (;;) {
    Fd file = TRY(open_file(path, O_RDWR | O_CREAT));
    if (flock(file.get(), operation) == 0) {
      // The last holder removes the file, and a lock on a removed file keeps nobody out.
      if (still_names(path, file)) return FileLock(path, std::move(file));
    } else if (errno == EWOULDBLOCK) {
      return std::nullopt;
    } else if (errno == ESTALE) {
      continue;  // On NFS, a holder on another machine has removed the file.
    } else if (errno != EINTR) {
      return fail_errno("lock", path);
    } else if (on_interrupt) {
      on_interrupt();
    }
  }
}

FileLock& FileLock::operator=(FileLock&& other) noexcept {
  const FileLock released(std::move(*this));
  path_ = std::move(other.path_);
  file_ = std::move(other.file_);
  return *this;
}

FileLock::~FileLock() {
  // The name is another holder's if this lock was a lease, and was lost.
  if (file_ && still_names(path_, file_)) unlink(path_.c_str());
}

}  // namespace wheelmill
