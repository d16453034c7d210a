// File descriptors: ownership, and reads and writes that outlast signals and short counts.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/error.hpp"

namespace wheelmill {

class Fd {
 public:
  Fd() = default;
  explicit Fd(int fd) : fd_(fd) {}
  Fd(Fd&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Fd& operator=(Fd&& other) noexcept {
    std::swap(fd_, other.fd_);
    other.close();
    return *this;
  }
  ~Fd() { close(); }

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }
  void close();

 private:
  int fd_ = -1;
};

struct Pipe {
  Fd read;
  Fd write;
};

// Like every descriptor made in `base`, both ends close on exec.
Result<Pipe> make_pipe();

// In these three, `name` is what an error message calls the file.
// Returns the number of bytes read, which is 0 at the end of the file.
Result<size_t> read_some(int fd, std::span<char> buffer, std::string_view name = "data");
Result<std::string> read_all(int fd, std::string_view name = "data");
Result<> write_all(int fd, std::string_view data, std::string_view name = "data");

}  // namespace wheelmill
