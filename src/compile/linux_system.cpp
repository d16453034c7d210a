// The Linux implementation of system.hpp.
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include <csignal>

#include "compile/heartbeat.hpp"
#include "compile/process_tree.hpp"
#include "compile/remote/helper_socket.hpp"
#include "compile/system.hpp"

namespace wheelmill::compile {

std::optional<FileIdentity> file_identity(const std::string& path) {
  const auto nanoseconds = [](const timespec& time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; };
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return FileIdentity{.device = status.st_dev,
                      .inode = status.st_ino,
                      .size = static_cast<uint64_t>(status.st_size),
                      .links = status.st_nlink,
                      .modified_ns = nanoseconds(status.st_mtim),
                      .changed_ns = nanoseconds(status.st_ctim)};
}

size_t read_at(int file, std::span<char> buffer, uint64_t offset) {
  return std::max<ssize_t>(pread(file, buffer.data(), buffer.size(), static_cast<off_t>(offset)), 0);
}

void write_at(int file, std::string_view bytes, uint64_t offset) {
  std::ignore = pwrite(file, bytes.data(), bytes.size(), static_cast<off_t>(offset));
}

void touch_file(const std::string& path) { utimensat(AT_FDCWD, path.c_str(), nullptr, 0); }

void touch_file(int file) { futimens(file, nullptr); }

// flock has no timeout, so another thread interrupts it with a signal. SIGURG is ignored by default, so it
// cannot harm a child process.
std::jthread interrupt_lock_waits() {
  struct sigaction action{};
  action.sa_handler = [](int) {};
  sigaction(SIGURG, &action, nullptr);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGURG);
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  return repeat_every(1, [waiter = pthread_self()] { pthread_kill(waiter, SIGURG); });
}

void release_free_memory() { malloc_trim(0); }

uint64_t memory_of_own_tree() { return resident_bytes(process_tree(getpid())); }

std::optional<std::string> call_local_server(const std::string& address, std::string_view request) {
  const auto socket = connect_to_helper(address);
  if (socket) limit_waits_on(*socket);
  if (!socket || !send_without_signal(*socket, request)) return std::nullopt;
  shutdown(socket->get(), SHUT_WR);
  return read_all(socket->get()).value_or("");
}

Result<std::string> compress(std::string_view value) {
  std::string packed(ZSTD_compressBound(value.size()), '\0');
  const size_t size =
      ZSTD_compress(packed.data(), packed.size(), value.data(), value.size(), ZSTD_CLEVEL_DEFAULT);
  if (ZSTD_isError(size) != 0) return fail("cannot compress an object: {}", ZSTD_getErrorName(size));
  packed.resize(size);
  return packed;
}

std::optional<std::string> decompress(std::string_view packed, uint64_t largest_size) {
  // This also rejects zstd's two error values, which are even larger.
  const auto size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  if (size > largest_size) return std::nullopt;
  std::string value(size, '\0');
  if (ZSTD_decompress(value.data(), size, packed.data(), packed.size()) != size) return std::nullopt;
  return value;
}

std::string_view compression_mark() { return ""; }

}  // namespace wheelmill::compile
