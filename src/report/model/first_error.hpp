// Finds the first real error in a log. A failed build ends with follow-up errors from ninja, setuptools and
// pip, but the user needs the error of the compiler or the test. The log is streamed, so memory use does not
// depend on its size.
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
    tool,     // An error of pip or CMake.
    suspect,  // A line near the log's end that looks like an error.
    unknown,  // Nothing was recognised, so `lines` has the end of the log.
  };
  Kind kind = Kind::unknown;
  size_t line_number = 0;  // The headline's line in the log, counting from 1.
  std::string headline;    // The most informative line.
  Strings lines;           // At most 12 lines, including the headline, without colour codes.

  // Returns a key that is equal for the same error in different cells, even if their directories differ.
  std::string signature() const;
};

class ErrorFinder {
 public:
  // If `step` is given and the log has that step, only that step's part of the log is searched.
  explicit ErrorFinder(std::string_view step = {});

  // Takes the next piece of the log. Pieces can have any size.
  void feed(std::string_view piece);
  // True if the rest of the log cannot change the result.
  bool is_done() const;
  // Returns nullopt if the log has no text.
  std::optional<FirstError> finish();

 private:
  enum class Reading { nothing, diagnostic, traceback, crash, pytest };
  struct Line {
    size_t number = 0;
    std::string text;
  };

  void take_line(std::string_view raw);
  void look_for_start(std::string_view line);
  // These return false if the line is not part of the current error.
  bool continue_error(std::string_view line);
  bool continue_diagnostic(std::string_view line);
  bool continue_traceback(std::string_view line);
  bool continue_crash(std::string_view line);
  bool continue_pytest(std::string_view line);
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
  size_t indent_ = 0;  // The indentation of the current error. pip indents a build's output.
  bool is_chained_ = false;
  FirstError current_;
  std::optional<FirstError> best_;
};

// Returns nothing if the log has no error, or cannot be read.
std::optional<FirstError> first_error_in_file(const std::string& path, std::string_view step = {});

}  // namespace wheelmill::report
