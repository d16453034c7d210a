// Finds the first real error in a log: the compiler's or the test's, and not the reports of ninja, setuptools
// and pip that follow from it. Memory does not grow with the log.
#pragma once

#include <deque>
#include <optional>

#include "base/text.hpp"

namespace wheelmill::report {

struct FirstError {
  enum class Kind {
    compiler,
    linker,
    memory,
    test,
    python,   // A traceback.
    tool,     // pip's or CMake's.
    suspect,  // A line near the log's end that looks like an error.
    unknown,  // Nothing was recognised: the lines are from the log's end.
  };
  Kind kind = Kind::unknown;
  size_t line_number = 0;  // Of the headline in the log, from 1.
  std::string headline;    // The one line that says most.
  Strings lines;           // A dozen at most, with the headline and without colours.

  // Equal for the same error in different cells, whose directories may differ.
  std::string signature() const;
};

class ErrorFinder {
 public:
  // With a step's name, it reads only that step's part of a stored log, if there is such a part.
  explicit ErrorFinder(std::string_view step = {});

  // The log, in pieces of any size.
  void feed(std::string_view piece);
  // Whether more of the log would change nothing.
  bool is_done() const;
  // Nothing for a log without text.
  std::optional<FirstError> finish();

 private:
  enum class Reading { nothing, diagnostic, traceback, crash, pytest };
  struct Line {
    size_t number = 0;
    std::string text;
  };

  void take_line(std::string_view raw);
  void look_for_start(std::string_view line);
  // False if the line is no longer part of the error.
  bool go_on(std::string_view line);
  bool go_on_with_diagnostic(std::string_view line);
  bool go_on_with_traceback(std::string_view line);
  bool go_on_with_crash(std::string_view line);
  bool go_on_with_pytest(std::string_view line);
  void end_error();
  std::optional<FirstError> from_the_end() const;

  std::string step_start_;
  std::string step_end_;
  bool is_in_step_ = false;
  bool is_past_step_ = false;
  std::string unfinished_;
  size_t number_ = 0;
  std::deque<Line> recent_;
  Reading reading_ = Reading::nothing;
  size_t indent_ = 0;  // Of the error being read. pip indents a build's output.
  bool is_chained_ = false;
  FirstError current_;
  std::optional<FirstError> best_;
};

std::optional<FirstError> first_error(std::string_view log, std::string_view step = {});
// Nothing, too, for a file that cannot be read.
std::optional<FirstError> first_error_in_file(const std::string& path, std::string_view step = {});

}  // namespace wheelmill::report
