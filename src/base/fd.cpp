#include "base/fd.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>

namespace wheelmill {

void Fd::close() {
  if (fd_ >= 0) ::close(std::exchange(fd_, -1));
}

Result<size_t> read_some(int fd, std::span<char> buffer, std::string_view name) {
  while (true) {
    const ssize_t count = ::read(fd, buffer.data(), buffer.size());
    if (count >= 0) return static_cast<size_t>(count);
    if (errno != EINTR) return fail_errno("read", name);
  }
}

Result<std::string> read_all(int fd, std::string_view name) {
  std::string data;
  std::array<char, 65536> buffer;
  while (const size_t count = TRY(read_some(fd, buffer, name))) data.append(buffer.data(), count);
  return data;
}

Result<> write_all(int fd, std::string_view data, std::string_view name) {
  while (!data.empty()) {
    const ssize_t count = ::write(fd, data.data(), data.size());
    if (count < 0 && errno != EINTR) return fail_errno("write", name);
    if (count > 0) data.remove_prefix(count);
  }
  return {};
}

}  // namespace wheelmill
