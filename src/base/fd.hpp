// Owns file descriptors, and reads and writes them.
//
// The system calls can be interrupted by a signal, or transfer only part of the data. These functions retry,
// so that callers do not have to.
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

// Both ends are closed on exec, like every descriptor that `base` opens.
Result<Pipe> make_pipe();

// In the next three functions, `name` is what an error message calls the file.
Result<size_t> read_some(int fd, std::span<char> buffer, std::string_view name = "data");
Result<std::string> read_all(int fd, std::string_view name = "data");
Result<> write_all(int fd, std::string_view data, std::string_view name = "data");

}  // namespace wheelmill
