// A finding is one mistake, with its position and an optional fix. Findings are plain data, so that rules do
// not depend on the output format.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace wheelmill::check {

// An error is certainly a mistake. A finding that rests on a heuristic is a warning.
enum class Severity { warning, error };

inline std::string_view name_of(Severity severity) {
  return severity == Severity::error ? "error" : "warning";
}

// Replaces the span with `text`. The span must be within one line.
struct Edit {
  Span span;
  std::string text;
};

struct Finding {
  std::string_view rule;
  Severity severity = Severity::error;
  Span span;
  std::string message;
  std::string help;
  std::vector<Edit> fix;        // Empty if there is no safe fix.
  bool is_from_reader = false;  // The workflow loader reported this, not a rule.
};

struct FileReport {
  std::string file;
  std::string text;               // The file's text, which the spans refer to.
  std::vector<Finding> findings;  // Sorted by position in the file.
};

}  // namespace wheelmill::check
