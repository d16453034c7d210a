#include "compile/storage/lease.hpp"

#include "base/files.hpp"
#include "compile/heartbeat.hpp"
#include "compile/system.hpp"

namespace wheelmill::compile {
namespace {

constexpr int longest_silence_seconds = 3;

}  // namespace

Lease::Lease(FileLock lock)
    : lock_(std::move(lock)),
      heartbeat_(repeat_every(heartbeat_seconds, [file = lock_.descriptor()] { touch_file(file); })) {}

Result<std::optional<Lease>> Lease::try_take(const std::string& path) {
  auto lock = TRY(FileLock::try_take(path));
  if (!lock) return std::nullopt;
  return Lease(std::move(*lock));
}

Result<Lease> Lease::take(const std::string& path) {
  if (auto lease = TRY(try_take(path))) return std::move(*lease);

  // Only changes of the file's time count, because the holder may be on a machine with another clock.
  auto last_seen = file_identity(path);
  int silent_seconds = 0;
  const auto interrupter = interrupt_lock_waits();
  return Lease(TRY(FileLock::take(path, [&] {
    const auto seen = file_identity(path);
    silent_seconds = seen == std::exchange(last_seen, seen) ? silent_seconds + 1 : 0;
    if (silent_seconds >= longest_silence_seconds) best_effort(remove_tree(path));
  })));
}

}  // namespace wheelmill::compile
