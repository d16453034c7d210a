#include "check/output/fix.hpp"

#include <algorithm>
#include <tuple>

#include "base/unicode.hpp"

namespace wheelmill::check {
namespace {

// Walks through a file's bytes, and counts lines and columns as the reader does in the decoded text.
class RawCursor {
 public:
  explicit RawCursor(std::string_view bytes) : rest_(bytes) {
    if (bytes.size() >= 2) {
      is_big_endian_ = bytes.starts_with("\xFE\xFF") || bytes[0] == 0;
      is_utf16_ = is_big_endian_ || bytes.starts_with("\xFF\xFE") || bytes[1] == 0;
    }
    skip(U'\uFEFF');
  }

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

  std::string encode(std::string_view ascii) const {
    std::string bytes;
    for (const char character : ascii) {
      if (is_utf16_ && is_big_endian_) bytes += '\0';
      bytes += character;
      if (is_utf16_ && !is_big_endian_) bytes += '\0';
    }
    return bytes;
  }

 private:
  char32_t take_unit(std::string_view& bytes) const {
    const auto pair = bytes.substr(0, 2);
    bytes.remove_prefix(pair.size());
    if (pair.size() < 2) return replacement_character;
    const auto first = static_cast<unsigned char>(pair[0]);
    const auto second = static_cast<unsigned char>(pair[1]);
    return is_big_endian_ ? first << 8 | second : second << 8 | first;
  }

  char32_t take(std::string_view& bytes) const {
    if (!is_utf16_) return take_character(bytes).value_or(replacement_character);
    const char32_t unit = take_unit(bytes);
    auto after = bytes;
    const auto joined = join_surrogates(unit, take_unit(after));
    if (joined) bytes = after;
    return joined.value_or(unit);
  }

  void skip(char32_t wanted) {
    if (auto after = rest_; !after.empty() && take(after) == wanted) rest_ = after;
  }

  std::string_view rest_;
  bool is_utf16_ = false;
  bool is_big_endian_ = false;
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
