// Errors as values. An error says what went wrong, where, and what the user can do about it.
//
// Functions return a Result instead of throwing, so a signature shows that a call can fail. TRY passes an
// error on to the caller.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <expected>
#include <string>
#include <string_view>
#include <utility>

namespace wheelmill {

// A range within one line of a text. Lines and columns count from 1. Line 0 means that there is no position.
struct Span {
  int line = 0;
  int column = 0;
  int length = 0;

  bool operator==(const Span&) const = default;
};

struct Error {
  // The failures that some caller handles in a special way. Add a kind when you need one: code must never
  // compare the text of a message, because messages get reworded.
  enum class Kind : uint8_t {
    other,
    in_use,       // Another holder has the lock.
    interrupted,  // The work was stopped from outside, and may succeed when it is repeated.
    no_sandbox,   // The job's machine does not allow a sandbox.
    unexplained,  // There is no message. The cause is in another process's error output.
  };

  std::string message;
  std::string help;
  std::string file;
  Span span;
  Kind kind = Kind::other;
  int system_code = 0;  // The errno of the failed system call, or 0.
};

template <class T = void>
using Result = std::expected<T, Error>;

// Builds an Error and converts to any Result: `return fail("no job {}", id).at(span).help("...");`
class [[nodiscard]] Failure {
 public:
  explicit Failure(Error error) : error_(std::move(error)) {}

  template <class... Args>
  Failure help(fmt::format_string<Args...> text, Args&&... args) && {
    error_.help = fmt::format(text, std::forward<Args>(args)...);
    return std::move(*this);
  }
  Failure at(Span span) && {
    error_.span = span;
    return std::move(*this);
  }
  Failure in(std::string file) && {
    error_.file = std::move(file);
    return std::move(*this);
  }
  Failure as(Error::Kind kind) && {
    error_.kind = kind;
    return std::move(*this);
  }
  Error error() && { return std::move(error_); }

  template <class T>
  operator Result<T>() && {
    return std::unexpected(std::move(error_));
  }

 private:
  Error error_;
};

template <class... Args>
Failure fail(fmt::format_string<Args...> text, Args&&... args) {
  return Failure(Error{.message = fmt::format(text, std::forward<Args>(args)...)});
}

// Makes the message "cannot ACTION SUBJECT: " and the system's text for `code`, and sets `system_code`.
Failure fail_system(int code, std::string_view action, std::string_view subject);
// Calls fail_system with errno. Use it directly after the failed call, before anything else changes errno.
Failure fail_errno(std::string_view action, std::string_view subject);

// Formats the error for the user, with a final newline. If `source` is the file's text, the line is quoted.
std::string render(const Error& error, std::string_view source = {}, std::string_view severity = "error");

// Ignores a Result on purpose. Use it where nothing can be done about a failure.
template <class T>
void best_effort(const Result<T>& /*result*/) {}

}  // namespace wheelmill

// Gives the value of a Result. If the Result is an error, the enclosing function returns that error.
#define TRY(...)                                                            \
  ({                                                                        \
    auto try_result = (__VA_ARGS__);                                        \
    if (!try_result) return std::unexpected(std::move(try_result).error()); \
    *std::move(try_result);                                                 \
  })
