#include "check/source_text.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "base/unicode.hpp"

namespace wheelmill::check {
namespace {

// Moves to the start of a scalar's text. The scalar's span starts earlier, at its anchor, tag or block
// indicator.
void skip_scalar_header(workflow::Cursor& cursor) {
  while (cursor.rest.starts_with('&') || cursor.rest.starts_with('!')) {
    cursor.skip_bytes(cursor.rest.find_first_of(" \n"));
    cursor.skip_bytes(cursor.rest.find_first_not_of(" \n"));
  }
  if (cursor.rest.starts_with('|') || cursor.rest.starts_with('>')) cursor.skip_bytes(cursor.rest.find('\n'));
}

}  // namespace

std::string_view SourceText::line(int number) {
  if (lines_.empty()) lines_ = split_lines(text_);
  return number < 1 || std::cmp_greater(number, lines_.size()) ? text_.substr(text_.size())
                                                               : lines_[number - 1];
}

std::string_view SourceText::from(Span span) {
  constexpr size_t stride = 256;
  auto rest = line(span.line);
  const auto before = static_cast<size_t>(std::max(span.column - 1, 0));
  if (before >= stride) {
    auto& starts = strides_[span.line];
    if (starts.empty()) starts.push_back(0);
    while (starts.size() <= before / stride)
      starts.push_back(starts.back() + first_characters(rest.substr(starts.back()), stride).size());
    rest.remove_prefix(starts[before / stride]);
  }
  return text_.substr(rest.data() - text_.data() + first_characters(rest, before % stride).size());
}

std::string_view SourceText::at(Span span) { return first_characters(from(span), span.length); }

// Quoting, folding and indentation only add characters or change white space. So each non-space character of
// the scalar is the next occurrence of that character in the file. An escape such as "\u00e9" breaks this
// rule, and the span of the whole scalar is returned instead.
Span SourceText::locate(const workflow::Template& scalar, size_t offset, size_t length) {
  constexpr size_t widest_gap = 1000;
  if (scalar_ != &scalar || offset < offset_) {
    scalar_ = &scalar;
    offset_ = 0;
    cursor_ = {from(scalar.span), scalar.span.line, scalar.span.column};
    skip_scalar_header(cursor_);
  }
  const std::string_view text = scalar.text;
  while (offset_ < text.size()) {
    const auto character = first_characters(text.substr(offset_), 1);
    if (!trim(character).empty()) {
      const size_t gap = cursor_.rest.substr(0, widest_gap).find(character);
      if (gap == std::string_view::npos) break;
      cursor_.skip_bytes(gap);
      if (offset_ >= offset) {
        const auto wanted = text.substr(offset_, length);
        auto end = cursor_;
        end.rest = end.rest.substr(0, wanted.substr(0, wanted.find('\n')).size());
        return end.span();
      }
      cursor_.advance();
    }
    offset_ += character.size();
  }
  return scalar.span;
}

Span SourceText::find(std::string_view wanted) const {
  workflow::Cursor cursor{text_};
  if (const size_t at = text_.find(wanted); at != std::string_view::npos) cursor.skip_bytes(at);
  cursor.rest = cursor.rest.substr(0, wanted.size());
  return cursor.span();
}

}  // namespace wheelmill::check
