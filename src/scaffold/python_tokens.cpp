#include "scaffold/python_tokens.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "wheel/packaging/scanning.hpp"

namespace wheelmill::scaffold {
namespace {

bool is_word_part(char c) { return wheel::is_letter(c) || wheel::is_digit(c) || c == '_' || c == '.'; }

std::string_view take_front(std::string_view& rest, size_t count) {
  const auto front = rest.substr(0, count);
  rest.remove_prefix(front.size());
  return front;
}

// `rest` starts at the opening quote.
Token take_python_string(std::string_view& rest, std::string_view prefix) {
  const auto quote = take_front(rest, rest.starts_with(std::string(3, rest.front())) ? 3 : 1);
  size_t end = 0;
  while (end < rest.size() && !rest.substr(end).starts_with(quote) &&
         (quote.size() == 3 || rest[end] != '\n'))
    end += rest[end] == '\\' ? 2 : 1;
  const auto text = take_front(rest, end);
  wheel::take_prefix(rest, quote);
  const bool has_field = to_lower(prefix).contains('f') && text.contains('{');
  return {has_field ? Token::Kind::pattern : Token::Kind::literal, std::string(text)};
}

}  // namespace

std::vector<Token> python_tokens(std::string_view source) {
  const auto clean = replace_all(replace_all(without_bom(source), "\r\n", "\n"), "\r", "\n");
  std::vector<Token> tokens;
  int depth = 0;
  for (std::string_view rest = clean; !rest.empty();) {
    const auto word = take_front(rest, std::ranges::find_if_not(rest, is_word_part) - rest.begin());
    const bool at_quote = rest.starts_with('"') || rest.starts_with('\'');
    if (at_quote && word.size() <= 2 && word.find_first_not_of("rbfuRBFU") == std::string_view::npos) {
      tokens.push_back(take_python_string(rest, word));
    } else if (!word.empty()) {
      tokens.push_back({Token::Kind::word, std::string(word)});
    } else if (rest.starts_with('#')) {
      take_front(rest, rest.find('\n'));
    } else if (!wheel::take_prefix(rest, "\\\n")) {
      const auto sign = take_front(
          rest, rest.substr(1).starts_with('=') && std::string_view("=!<>+").contains(rest[0]) ? 2 : 1);
      if (std::string_view("([{").contains(sign)) ++depth;
      if (std::string_view(")]}").contains(sign)) depth = std::max(depth - 1, 0);
      if (sign == "\n" && depth == 0) tokens.emplace_back();
      if (!trim(sign).empty()) tokens.push_back({Token::Kind::sign, std::string(sign)});
    }
  }
  tokens.emplace_back();
  return tokens;
}

}  // namespace wheelmill::scaffold
