#include "check/output/fix.hpp"

#include <algorithm>
#include <tuple>

#include "charset/charset.hpp"

namespace wheelmill::check {
namespace {

// Walks through a file's bytes, and counts lines and columns in the same way as the workflow loader.
class RawCursor {
 public:
  explicit RawCursor(std::string_view bytes)
      : encoding_(charset::detect_encoding(bytes)), rest_(charset::skip_byte_order_mark(bytes, encoding_)) {}

  std::string_view rest() const { return rest_; }
  std::pair<int, int> place() const { return {line_, column_}; }

  void move_to(std::pair<int, int> wanted) {
    while (!rest_.empty() && place() < wanted) {
      const char32_t character = take(rest_);
      ++column_;
      if (character == '\r') skip('\n');
      if (character != '\r' && character != '\n') continue;
      ++line_;
      column_ = 1;
    }
  }

  std::string encode(std::string_view ascii) const { return charset::encode_ascii(ascii, encoding_); }

 private:
  char32_t take(std::string_view& bytes) const { return charset::take_character(bytes, encoding_); }

  void skip(char32_t wanted) {
    if (auto after = rest_; !after.empty() && take(after) == wanted) rest_ = after;
  }

  charset::Encoding encoding_;
  std::string_view rest_;
  int line_ = 1;
  int column_ = 1;
};

}  // namespace

std::string apply_fixes(std::string_view bytes, const std::vector<Finding>& findings) {
  std::vector<Edit> edits;
  for (const auto& finding : findings) edits.insert(edits.end(), finding.fix.begin(), finding.fix.end());
  const auto key = [](const Edit& edit) {
    return std::tie(edit.span.line, edit.span.column, edit.span.length, edit.text);
  };
  std::ranges::sort(edits, {}, key);
  edits.erase(std::ranges::unique(edits, {}, key).begin(), edits.end());

  std::string result;
  RawCursor cursor(bytes);
  for (const auto& [span, text] : edits) {
    if (cursor.place() > std::pair(span.line, span.column)) continue;
    cursor.move_to({span.line, span.column});
    result += bytes.substr(0, bytes.size() - cursor.rest().size());
    result += cursor.encode(text);
    cursor.move_to({span.line, span.column + span.length});
    bytes = cursor.rest();
  }
  return result += bytes;
}

}  // namespace wheelmill::check
