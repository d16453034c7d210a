// Converts between spans, lines and offsets in a file's text. It caches its progress, so that a file with
// many findings does not take quadratic time.
#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "workflow/yaml/source.hpp"
#include "workflow/yaml/template.hpp"

namespace wheelmill::check {

class SourceText {
 public:
  explicit SourceText(std::string_view text) : text_(text) {}

  // Returns an empty string if there is no such line.
  std::string_view line(int number);
  // Returns the text from the start of the span to the end of the file.
  std::string_view from(Span span);
  std::string_view at(Span span);

  // Converts a byte range of a scalar's text to a span in the file. The span stops at the first line break.
  Span locate(const workflow::Template& scalar, size_t offset, size_t length);
  // Returns the first occurrence of the text, or the start of the file if there is none.
  Span find(std::string_view wanted) const;

 private:
  std::string_view text_;
  std::vector<std::string_view> lines_;  // Filled on first use.
  // For each long line, the byte offsets of evenly spaced characters. Finding a column then does not have to
  // count from the start of the line.
  std::map<int, std::vector<size_t>> strides_;

  // The position at which `locate` last stopped. The next call for the same scalar resumes from there.
  const workflow::Template* scalar_ = nullptr;
  size_t offset_ = 0;
  workflow::Cursor cursor_;
};

}  // namespace wheelmill::check
