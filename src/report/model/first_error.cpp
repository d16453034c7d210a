#include "report/model/first_error.hpp"

#include <fcntl.h>

#include <algorithm>
#include <array>

#include "base/files.hpp"
#include "report/model/error_signs.hpp"
#include "store/runs/events.hpp"

namespace wheelmill::report {
namespace {

using ErrorKind = FirstError::Kind;

constexpr size_t longest_log_line = 4096;
constexpr size_t max_error_lines = 12;
constexpr size_t max_recent_lines = 30;

// A traceback or a pip error is often only the result of a compiler error that is printed later.
bool is_cause(const FirstError& error) { return error.kind < ErrorKind::python; }

size_t indent_of(std::string_view line) { return std::min(line.find_first_not_of(" \t"), line.size()); }

// Returns the line as a terminal would show it, without the "#12 34.5 " prefix of `docker build`.
std::string cleaned(std::string_view raw) {
  raw = raw.substr(0, raw.find_last_not_of("\r \t") + 1);
  raw.remove_prefix(raw.rfind('\r') + 1);
  raw = without_bom(raw);
  if (const size_t second = raw.find(' ', raw.find(' ') + 1);
      raw.starts_with('#') && second != std::string_view::npos &&
      raw.find_first_not_of("0123456789. ", 1) > second)
    raw.remove_prefix(second + 1);
  return without_escapes(raw);
}

// Matches "____ test_name ____".
bool is_pytest_heading(std::string_view line) {
  return line.starts_with('_') && line.ends_with('_') && line.contains("_ ") && line.contains(" _") &&
         (line.starts_with("__") || line.starts_with("_ ")) &&
         line.find_first_not_of("_ ") != std::string_view::npos;
}

}  // namespace

std::string FirstError::signature() const {
  if (kind == Kind::memory) return "out of memory";
  const auto text = kind == Kind::unknown ? join(lines, " ")
                    : kind == Kind::test  ? lines.front() + " " + headline
                                          : headline;
  std::string words;
  for (const auto word : split_words(text)) {
    // Remove directories, addresses and linker offsets.
    const auto name = word.substr(word.find_last_of("/\\") + 1);
    words.append(name.substr(0, name.find("0x"))).append(" ");
  }
  return words;
}

ErrorFinder::ErrorFinder(std::string_view step) {
  if (step.empty()) return;
  step_start_ = trim(store::log_text(store::StepStarted{0, std::string(step)}));
  step_end_ = trim(store::log_text(store::StepFinished{0, std::string(step), store::Conclusion::failure}));
}

void ErrorFinder::feed(std::string_view piece) {
  while (!piece.empty() && !is_done()) {
    const size_t end = std::min(piece.find('\n'), piece.size());
    unfinished_ += piece.substr(0, std::min(end, longest_log_line - unfinished_.size()));
    if (end == piece.size()) return;
    take_line(unfinished_);
    unfinished_.clear();
    piece.remove_prefix(end + 1);
  }
}

// When searching one step, continue after an error, because a later step with the same name may be the one
// that failed.
bool ErrorFinder::is_done() const { return step_start_.empty() ? best_ && is_cause(*best_) : is_past_step_; }

std::optional<FirstError> ErrorFinder::finish() {
  if (!unfinished_.empty()) feed("\n");
  end_error();
  return best_ ? best_ : from_the_end();
}

void ErrorFinder::take_line(std::string_view raw) {
  ++number_;
  if (!step_start_.empty() && raw.starts_with("* ")) {
    is_past_step_ = is_in_step_ && trim(raw) == step_end_;
    if (is_past_step_) return;
    if (trim(raw) == step_start_) {
      is_in_step_ = true;
      reading_ = Reading::nothing;
      best_.reset();
      recent_.clear();
      return;
    }
  }
  if (best_ && is_cause(*best_)) return;
  auto line = cleaned(raw);
  if (!continue_error(std::string_view(line).substr(std::min(indent_, indent_of(line))))) {
    end_error();
    if (!best_ || !is_cause(*best_)) look_for_start(line);
  }
  if (trim(line).empty()) return;
  if (recent_.size() == max_recent_lines) recent_.pop_front();
  recent_.push_back({number_, std::move(line)});
}

void ErrorFinder::look_for_start(std::string_view line) {
  const auto text = trim(line);
  const auto begin = [&](ErrorKind kind, Reading reading) {
    current_ = {kind, number_, std::string(text), {std::string(text)}};
    reading_ = reading;
    indent_ = indent_of(line);
  };
  if (is_out_of_memory(text)) {
    begin(ErrorKind::memory, Reading::diagnostic);
  } else if (const bool links = is_linker_error(text); links || is_compiler_error(text)) {
    begin(links ? ErrorKind::linker : ErrorKind::compiler, Reading::diagnostic);
    // Include the context lines before the error, but not the source code that they quote.
    size_t looked_at = 0;
    for (auto before = recent_.rbegin(); before != recent_.rend() && ++looked_at <= 5; ++before) {
      if (current_.lines.size() < 3 && leads_to_error(trim(before->text))) {
        current_.lines.emplace(current_.lines.begin(), trim(before->text));
      } else if (!before->text.contains(" |")) {
        break;
      }
    }
  } else if (is_pytest_heading(text)) {
    begin(ErrorKind::test, Reading::pytest);
    current_.lines = {std::string(trim(text.substr(text.find(' '), text.rfind(' ') - text.find(' '))))};
    current_.headline.clear();
  } else if (text.contains("Fatal Python error: ")) {
    begin(ErrorKind::test, Reading::crash);
  } else if ((text.starts_with("FAILED ") && text.contains("::")) || text.ends_with(": Failure")) {
    begin(ErrorKind::test, Reading::diagnostic);
  } else if (text == "Traceback (most recent call last):") {
    is_chained_ = best_ && !recent_.empty() &&
                  recent_.back().number <= best_->line_number + max_error_lines &&
                  recent_.back().text.contains("above exception");
    begin(ErrorKind::python, Reading::traceback);
  } else if (is_tool_error(text)) {
    begin(ErrorKind::tool, Reading::diagnostic);
  }
}

bool ErrorFinder::continue_error(std::string_view line) {
  switch (reading_) {
    case Reading::diagnostic: return continue_diagnostic(line);
    case Reading::traceback: return continue_traceback(line);
    case Reading::crash: return continue_crash(line);
    case Reading::pytest: return continue_pytest(line);
    case Reading::nothing: break;
  }
  return false;
}

bool ErrorFinder::continue_diagnostic(std::string_view line) {
  if (current_.lines.size() >= 8 || line.empty() || is_compiler_error(trim(line))) return false;
  const bool belongs = indent_of(line) > 0 || line.contains(": note: ") || line.starts_with(">>> ") ||
                       (current_.headline.ends_with(": Failure") && !line.starts_with('['));
  if (belongs) current_.lines.emplace_back(line);
  return belongs;
}

// Keeps the innermost frames, and the exception.
bool ErrorFinder::continue_traceback(std::string_view line) {
  if (line.empty()) return true;
  auto& lines = current_.lines;
  const auto is_frame = [](std::string_view text) { return text.starts_with("  File "); };
  if (is_frame(line) && std::ranges::count_if(lines, is_frame) == 2)
    lines.erase(lines.begin() + 1, std::find_if(lines.begin() + 2, lines.end(), is_frame));
  if (indent_of(line) > 0) {
    if (lines.size() + 1 < max_error_lines) lines.emplace_back(line);
    return true;
  }
  current_.headline = lines.emplace_back(line);
  current_.line_number = number_;
  return false;
}

// Keeps the innermost frames of the thread that crashed. Other threads may be listed before it.
bool ErrorFinder::continue_crash(std::string_view line) {
  auto& lines = current_.lines;
  if (lines.size() == 1) {
    if (line.starts_with("Current thread ") || line.starts_with("Stack (")) lines.emplace_back(line);
    return lines.size() > 1 || line.empty() || indent_of(line) > 0 || line.starts_with("Thread ");
  }
  if (indent_of(line) == 0 || lines.size() == 6) return false;
  lines.emplace_back(line);
  return true;
}

// Keeps the statement that failed, the lines marked "E", and the source location.
bool ErrorFinder::continue_pytest(std::string_view line) {
  auto& lines = current_.lines;
  if (line.starts_with("E  ")) {
    if (current_.headline.empty()) {
      current_.headline = trim(line.substr(1));
      current_.line_number = number_;
      lines.emplace_back(line);
    } else if (lines.size() < 8) {
      lines.emplace_back(line);
    }
  } else if (current_.headline.empty()) {
    if (line.starts_with("> ")) lines = {lines.front(), std::string(line)};
    // Other programs also print lines of underscores, so give up if no "E" line follows.
    return !line.starts_with("==") && !is_pytest_heading(line) && !is_compiler_error(line) &&
           number_ < current_.line_number + 2000;
  } else if (!line.empty() && line != "E") {
    if (line.contains(".py:")) lines.emplace_back(line);
    return false;
  }
  return true;
}

void ErrorFinder::end_error() {
  if (std::exchange(reading_, Reading::nothing) == Reading::nothing || current_.headline.empty()) return;
  // In a chain of exceptions, report the last one, which was not caught.
  if (!best_ || is_cause(current_) || (current_.kind == ErrorKind::python && is_chained_))
    best_ = std::move(current_);
}

// The fallback when no known error was found. A script stops at the command that fails, so a line that only
// looks like an error counts only near the end of the log.
std::optional<FirstError> ErrorFinder::from_the_end() const {
  if (recent_.empty()) return std::nullopt;
  constexpr ptrdiff_t shown = 6;
  auto first = std::ranges::find_if(recent_, [](const Line& line) { return may_be_error(line.text); });
  auto head = first;
  const auto kind = first == recent_.end() ? ErrorKind::unknown : ErrorKind::suspect;
  if (kind == ErrorKind::unknown) {
    first -= std::min(shown, std::ssize(recent_));
    head -= recent_.size() > 1 && recent_.back().text.starts_with("error: ") ? 2 : 1;
  }
  FirstError error{kind, head->number, std::string(trim(head->text))};
  for (auto line = first; line != recent_.end() && line - first < shown; ++line)
    error.lines.push_back(line->text);
  return error;
}

std::optional<FirstError> first_error_in_file(const std::string& path, std::string_view step) {
  const auto file = open_file(path, O_RDONLY);
  if (!file) return std::nullopt;
  ErrorFinder finder(step);
  std::array<char, 65536> buffer;
  while (!finder.is_done()) {
    const size_t count = read_some(file->get(), buffer).value_or(0);
    if (count == 0) break;
    finder.feed({buffer.data(), count});
  }
  return finder.finish();
}

}  // namespace wheelmill::report
