// Errors as values: what went wrong, where, and what to do about it.
#pragma once

#include <fmt/core.h>

#include <expected>
#include <string>
#include <string_view>
#include <utility>

namespace wheelmill {

// A stretch of one line of a text. Lines and columns count from 1; line 0 means no position.
struct Span {
  int line = 0;
  int column = 0;
  int length = 0;

  bool operator==(const Span&) const = default;
};

struct Error {
  std::string message;
  std::string help;
  std::string file;
  Span span;
};

template <class T = void>
using Result = std::expected<T, Error>;

// An error on its way into a Result: `return fail("no job {}", id).at(span).help("...");`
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

// "cannot ACTION SUBJECT: " and the text of errno.
Failure fail_errno(std::string_view action, std::string_view subject);

// The error as the user reads it, ending in a newline. With the file's text it shows the line.
std::string render(const Error& error, std::string_view source = {}, std::string_view severity = "error");

// Drops a Result on purpose, where nothing could be done about a failure.
template <class T>
void best_effort(const Result<T>& /*result*/) {}

}  // namespace wheelmill

// The value of a Result; on an error, returns that from the enclosing function.
#define TRY(...)                                                            \
  ({                                                                        \
    auto try_result = (__VA_ARGS__);                                        \
    if (!try_result) return std::unexpected(std::move(try_result).error()); \
    *std::move(try_result);                                                 \
  })
