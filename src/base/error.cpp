#include "base/error.hpp"

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "base/text.hpp"

namespace wheelmill {
namespace {

constexpr size_t max_shown_line = 300;

std::string excerpt(std::string_view source, Span span) {
  const auto lines = split_lines(source);
  if (span.line < 1 || std::cmp_greater(span.line, lines.size())) return {};
  const auto line = lines[span.line - 1];
  if (line.size() > max_shown_line) return {};

  const auto number = std::to_string(span.line);
  auto text = fmt::format("{} | {}\n", number, line);
  if (span.column > 0) {
    const int space = std::max(1, static_cast<int>(line.size()) - span.column + 1);
    text += fmt::format("{} | {}{}\n", std::string(number.size(), ' '), std::string(span.column - 1, ' '),
                        std::string(std::clamp(span.length, 1, space), '^'));
  }
  return text;
}

}  // namespace

Failure fail_system(int code, std::string_view action, std::string_view subject) {
  auto error = fail("cannot {} {}: {}", action, subject, std::generic_category().message(code)).error();
  error.system_code = code;
  return Failure(std::move(error));
}

Failure fail_errno(std::string_view action, std::string_view subject) {
  return fail_system(errno, action, subject);
}

std::string render(const Error& error, std::string_view source, std::string_view severity) {
  auto text = fmt::format("{}: {}\n", severity, error.message);
  if (!error.file.empty()) {
    text += "  --> " + error.file;
    if (error.span.line > 0) text += fmt::format(":{}", error.span.line);
    if (error.span.column > 0) text += fmt::format(":{}", error.span.column);
    text += '\n';
  }
  text += excerpt(source, error.span);
  if (!error.help.empty()) text += fmt::format("help: {}\n", error.help);
  return text;
}

}  // namespace wheelmill
