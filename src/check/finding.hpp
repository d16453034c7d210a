// What a check found: one mistake, its place, and perhaps its repair.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace wheelmill::check {

// An error is certain. A heuristic gives a warning.
enum class Severity { warning, error };

inline std::string_view name_of(Severity severity) {
  return severity == Severity::error ? "error" : "warning";
}

// Puts `text` in the place of a stretch of one line.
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
  std::vector<Edit> fix;        // Empty when no repair is safe.
  bool is_from_reader = false;  // Loading the file reports it too.
};

struct FileReport {
  std::string file;
  std::string text;               // What the spans refer to.
  std::vector<Finding> findings;  // In the file's order.
};

}  // namespace wheelmill::check
