// Finds lines, and the places of a scalar's bytes, in a file's text.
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

  // Empty for a line that there is not.
  std::string_view line(int number);
  // From the start of a span to the end of the file.
  std::string_view from(Span span);
  std::string_view at(Span span);

  // Where some bytes of a scalar's text lie, as far as the end of their first line.
  Span locate(const workflow::Template& scalar, size_t offset, size_t length);
  // The first place that has this text, or else the start of the file.
  Span find(std::string_view wanted) const;

 private:
  std::string_view text_;
  std::vector<std::string_view> lines_;  // Found on first use.
  // By long line, where each stride of characters starts, so that many findings in it do not each count from
  // its start.
  std::map<int, std::vector<size_t>> strides_;

  // Where `locate` stopped. Going on from there keeps many findings in one script from taking quadratic time.
  const workflow::Template* scalar_ = nullptr;
  size_t offset_ = 0;
  workflow::Cursor cursor_;
};

}  // namespace wheelmill::check
