#include "base/lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>

#include "base/files.hpp"

namespace wheelmill {
namespace {

// Returns 0, or the errno of the failure.
int call_flock(const Fd& file, LockMode mode, bool wait) {
  const int operation = (mode == LockMode::shared ? LOCK_SH : LOCK_EX) | (wait ? 0 : LOCK_NB);
  return flock(file.get(), operation) == 0 ? 0 : errno;
}

}  // namespace

Result<bool> try_to_lock(const Fd& file, LockMode mode, const std::string& name) {
  const int code = call_flock(file, mode, false);
  if (code != 0 && code != EWOULDBLOCK) return fail_system(code, "lock", name);
  return code == 0;
}

Result<> wait_for_lock(const Fd& file, LockMode mode, const std::string& name) {
  if (const int code = call_flock(file, mode, true); code != 0) return fail_system(code, "lock", name);
  return {};
}

Result<Fd> open_and_lock(const std::string& path, const LockRequest& request) {
  const bool is_shared = request.mode == LockMode::shared;
  for (;;) {
    // NFS needs the file to be open for reading to take a shared lock, and for writing to take an exclusive
    // one.
    Fd file = TRY(open_file(path, (is_shared ? O_RDONLY : O_RDWR) | O_CREAT));
    const int code = call_flock(file, request.mode, request.wait);
    // The last holder may have removed the file. A lock on a removed file keeps nobody out, so try again.
    if (code == 0 && refers_to(path, file)) return file;
    // This is Lustre without its `flock` option. Nobody can take the exclusive lock there either.
    if (code == ENOSYS && is_shared) return file;
    if (code == EWOULDBLOCK) return fail("{} is in use", path).as(Error::Kind::in_use);
    // ESTALE on NFS means that a holder on another machine has removed the file.
    if (code != 0 && code != EINTR && code != ESTALE) return fail_system(code, "lock", path);
    if (code == EINTR && request.on_interrupt) request.on_interrupt();
  }
}

bool is_locked_exclusively(const std::string& path) {
  const auto file = open_file(path, O_RDONLY);
  return file && call_flock(*file, LockMode::shared, false) == EWOULDBLOCK;
}

bool refers_to(const std::string& path, const Fd& file) {
  struct stat named{};
  struct stat opened{};
  return stat(path.c_str(), &named) == 0 && fstat(file.get(), &opened) == 0 && named.st_ino == opened.st_ino;
}

}  // namespace wheelmill
