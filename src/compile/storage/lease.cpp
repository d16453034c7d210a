#include "compile/storage/lease.hpp"

#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "compile/hasher.hpp"
#include "compile/heartbeat.hpp"

namespace wheelmill::compile {
namespace {

constexpr int longest_silence_seconds = 3;

// flock has no timeout, so another thread interrupts it with a signal. SIGURG is ignored by default, so it
// cannot harm a child process.
std::jthread interrupt_this_thread_every_second() {
  struct sigaction action{};
  action.sa_handler = [](int) {};
  sigaction(SIGURG, &action, nullptr);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGURG);
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  return repeat_every(1, [waiter = pthread_self()] { pthread_kill(waiter, SIGURG); });
}

}  // namespace

Lease::Lease(FileLock lock)
    : lock_(std::move(lock)),
      heartbeat_(repeat_every(heartbeat_seconds, [file = lock_.descriptor()] { futimens(file, nullptr); })) {}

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
  const auto interrupter = interrupt_this_thread_every_second();
  return Lease(TRY(FileLock::take(path, [&] {
    const auto seen = file_identity(path);
    silent_seconds = seen == std::exchange(last_seen, seen) ? silent_seconds + 1 : 0;
    if (silent_seconds >= longest_silence_seconds) unlink(path.c_str());
  })));
}

}  // namespace wheelmill::compile
