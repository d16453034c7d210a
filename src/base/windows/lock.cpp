// Implements base/lock.hpp with the Windows API. Windows refuses reads and writes of locked bytes, so a lock
// covers one byte far beyond the file's end.
#include "base/lock.hpp"

#include <fcntl.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/windows/win32.hpp"

namespace wheelmill {
namespace {

std::optional<uint64_t> file_index(const Fd& file) {
  BY_HANDLE_FILE_INFORMATION facts{};
  if (GetFileInformationByHandle(win32::handle_of(file.get()), &facts) == 0) return std::nullopt;
  return uint64_t{facts.nFileIndexHigh} << 32 | facts.nFileIndexLow;
}

}  // namespace

Result<bool> try_to_lock(const Fd& file, LockMode mode, const std::string& name) {
  const DWORD flags = LOCKFILE_FAIL_IMMEDIATELY | (mode == LockMode::exclusive ? LOCKFILE_EXCLUSIVE_LOCK : 0);
  OVERLAPPED start{};
  start.OffsetHigh = 1 << 16;
  if (LockFileEx(win32::handle_of(file.get()), flags, 0, 1, 0, &start) != 0) return true;
  if (GetLastError() == ERROR_LOCK_VIOLATION) return false;
  return win32::fail_last("lock", name);
}

// This polls, and keeps the file closed in between. Windows may keep the name of a removed file, unusable,
// for as long as anybody has it open. There are no signals, so `on_interrupt` is called about once a second.
Result<Fd> open_and_lock(const std::string& path, const LockRequest& request) {
  constexpr int most_failures = 20;
  DWORD waited = 0;
  int failures = 0;
  for (DWORD pause = 2;; pause = std::min<DWORD>(pause * 2, 100)) {
    {
      auto file = open_file(path, O_RDWR | O_CREAT);
      if (!file && ++failures == most_failures) return file;
      const bool is_locked = file && TRY(try_to_lock(*file, request.mode, path));
      if (is_locked && refers_to(path, *file)) return file;
      if (file && !is_locked && !request.wait) return fail("{} is in use", path).as(Error::Kind::in_use);
      if (file) failures = 0;
    }
    Sleep(pause);
    waited += pause;
    if (waited < 1000 || !request.on_interrupt) continue;
    waited = 0;
    request.on_interrupt();
  }
}

bool is_locked_exclusively(const std::string& path) {
  const auto file = open_file(path, O_RDONLY);
  return file && try_to_lock(*file, LockMode::shared, path) == false;
}

bool refers_to(const std::string& path, const Fd& file) {
  const auto named = open_file(path, O_RDONLY);
  return named && file_index(*named) == file_index(file);
}

}  // namespace wheelmill
