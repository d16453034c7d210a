// The JSON parser. It is written by hand, because no library accepts the same lenient syntax as GitHub.
#include <algorithm>
#include <cmath>
#include <cstdint>

#include "base/numbers.hpp"
#include "base/suggestions.hpp"
#include "base/unicode.hpp"
#include "json/json.hpp"

namespace wheelmill::json {
namespace {

constexpr int max_nesting = 100;

bool is_strict_number(std::string_view text) {
  const auto skip_one_of = [&](std::string_view characters) {
    const bool found = !text.empty() && characters.contains(text.front());
    if (found) text.remove_prefix(1);
    return found;
  };
  const auto skip_digits = [&] {
    bool found = false;
    while (skip_one_of("0123456789")) found = true;
    return found;
  };
  skip_one_of("-");
  if (!skip_one_of("0") && !skip_digits()) return false;
  if (skip_one_of(".") && !skip_digits()) return false;
  if (skip_one_of("eE")) {
    skip_one_of("+-");
    if (!skip_digits()) return false;
  }
  return text.empty();
}

class Reader {
 public:
  Reader(std::string_view text, JsonSyntax syntax)
      : size_(text.size()), rest_(text), lenient_(syntax == JsonSyntax::lenient) {}

  Result<Value> document() {
    auto result = TRY(value(0));
    skip_space();
    if (!lenient_ && !rest_.empty()) return expected("the end");
    return result;
  }

 private:
  Result<Value> value(int depth) {
    skip_space();
    if (at_quote()) return TRY(string());
    if (depth == max_nesting && (rest_.starts_with('[') || rest_.starts_with('{'))) {
      return fail("the JSON is nested more than {} deep", max_nesting);
    }
    if (accept('[')) return array(depth + 1);
    if (accept('{')) return object(depth + 1);

    const auto word = next_word();
    Value result;
    if (word == "true" || word == "false") {
      result = word == "true";
    } else if (is_strict_number(word) || (lenient_ && !word.empty() && !std::isnan(to_number(word)))) {
      result = to_number(word);
    } else if (word != "null") {
      return expected("a value");
    }
    rest_.remove_prefix(word.size());
    return result;
  }

  Result<Value> array(int depth) {
    Array items;
    for (bool more = !accept(']'); more; more = TRY(has_more(']'))) items.push_back(TRY(value(depth)));
    return items;
  }

  Result<Value> object(int depth) {
    Object members;
    for (bool more = !accept('}'); more; more = TRY(has_more('}'))) {
      auto name = TRY(key());
      if (!accept(':')) return expected("\":\"");
      auto member = TRY(value(depth));
      members.set(std::move(name), std::move(member));
    }
    return members;
  }

  // Reads the comma or closing bracket after an item, and returns whether another item follows.
  Result<bool> has_more(char closer) {
    if (accept(closer)) return false;
    if (!accept(',')) return expected(fmt::format(R"("," or "{}")", closer));
    return !(lenient_ && accept(closer));
  }

  Result<std::string> key() {
    skip_space();
    if (at_quote()) return string();
    const auto word = next_word();
    if (!lenient_ || word.empty()) return expected("a key in quotes");
    rest_.remove_prefix(word.size());
    return std::string(word);
  }

  Result<std::string> string() {
    const char delimiter = take();
    std::string text;
    while (!rest_.starts_with(delimiter)) {
      if (rest_.empty() || (!lenient_ && static_cast<unsigned char>(rest_.front()) < 0x20)) {
        return expected("a closing quote");
      }
      if (const char byte = take(); byte == '\\') {
        append_character(text, TRY(escape()));
      } else {
        text += byte;
      }
    }
    take();
    return text;
  }

  // Reads an escape sequence. The backslash has already been read.
  Result<char32_t> escape() {
    if (const auto unit = utf16_unit(rest_)) {
      rest_.remove_prefix(5);
      const auto next = rest_.starts_with('\\') ? utf16_unit(rest_.substr(1)) : std::nullopt;
      const auto pair = join_surrogates(*unit, next.value_or(0));
      if (pair) rest_.remove_prefix(6);
      return pair.value_or(*unit);
    }
    const std::string_view letters = lenient_ ? "\"\\/bfnrt'" : "\"\\/bfnrt";
    const std::string_view meanings = "\"\\/\b\f\n\r\t'";
    if (rest_.empty() || !letters.contains(rest_.front())) return expected("an escape");
    return meanings[letters.find(take())];
  }

  // Reads "u" and four hexadecimal digits.
  static std::optional<char32_t> utf16_unit(std::string_view text) {
    if (text.size() < 5 || text.front() != 'u') return std::nullopt;
    return parse_number<uint32_t>(text.substr(1, 4), 16);
  }

  void skip_space() {
    while (true) {
      rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
      if (!lenient_ || !(rest_.starts_with("//") || rest_.starts_with("/*"))) return;
      const std::string_view closer = rest_[1] == '/' ? "\n" : "*/";
      const size_t end = rest_.find(closer, 2);
      rest_.remove_prefix(end == std::string_view::npos ? rest_.size() : end + closer.size());
    }
  }

  bool accept(char wanted) {
    skip_space();
    return rest_.starts_with(wanted) && take() == wanted;
  }

  char take() {
    const char first = rest_.front();
    rest_.remove_prefix(1);
    return first;
  }

  bool at_quote() const { return rest_.starts_with('"') || (lenient_ && rest_.starts_with('\'')); }
  std::string_view next_word() const { return rest_.substr(0, rest_.find_first_of(" \t\r\n,:[]{}/\"'")); }

  Failure expected(std::string_view what) const {
    if (rest_.empty()) return fail("the JSON ends where {} should be", what);
    // Quote only one character, because the text may be a secret.
    return fail("the JSON has {} at byte {}, where {} should be", quote(first_characters(rest_, 1)),
                size_ - rest_.size() + 1, what);
  }

  size_t size_;
  std::string_view rest_;
  bool lenient_;
};

}  // namespace

Result<Value> from_json(std::string_view text, JsonSyntax syntax) { return Reader(text, syntax).document(); }

}  // namespace wheelmill::json
