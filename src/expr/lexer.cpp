#include "expr/lexer.hpp"

#include <algorithm>
#include <cmath>

#include "base/unicode.hpp"

namespace wheelmill::expr {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool starts_name(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool continues_name(char c) { return starts_name(c) || is_digit(c) || c == '-'; }

// Returns the first character and everything after it, up to white space or a character in `boundaries`.
std::string_view leading_word(std::string_view text, std::string_view boundaries) {
  std::string_view rest(std::find_if_not(text.begin() + 1, text.end(), continues_name), text.end());
  for (auto ahead = rest; !ahead.empty() && !boundaries.contains(ahead.front()); rest = ahead) {
    if (is_space(take_character(ahead).value_or(0))) break;
  }
  return text.substr(0, text.size() - rest.size());
}

Token read_string(std::string_view text) {
  size_t close = text.find('\'', 1);
  while (close != std::string_view::npos && text.substr(close).starts_with("''")) {
    close = text.find('\'', close + 2);
  }
  if (close == std::string_view::npos) return {.kind = TokenKind::invalid, .text = text};
  return {.kind = TokenKind::literal,
          .text = text.substr(0, close + 1),
          .value = replace_all(text.substr(1, close - 1), "''", "'")};
}

Token read_number(std::string_view text) {
  const auto word = leading_word(text, "()[],!<>=&|");
  const double number = json::to_number(word);
  return {
      .kind = std::isnan(number) ? TokenKind::invalid : TokenKind::literal, .text = word, .value = number};
}

Token read_word(std::string_view text, bool is_property) {
  const auto word = leading_word(text, "()[],!<>=&|.");
  if (!starts_name(word.front()) || !std::ranges::all_of(word, continues_name)) {
    return {.kind = TokenKind::invalid, .text = word};
  }
  Token token{.kind = is_property ? TokenKind::name : TokenKind::literal, .text = word};
  if (word == "true" || word == "false") {
    token.value = word == "true";
  } else if (word == "NaN" || word == "Infinity") {
    token.value = json::to_number(word);
  } else if (word != "null") {
    token.kind = TokenKind::name;
  }
  return token;
}

// A dot starts a number where an operand is expected. Anywhere else it starts a property access.
bool expects_operand(const Token* previous) {
  return !previous ||
         (previous->kind == TokenKind::punctuation && !std::string_view(")]*.").contains(previous->text));
}

Token read_token(std::string_view text, const Token* previous) {
  const char first = text.front();
  if (first == '\'') return read_string(text);
  if (is_digit(first) || first == '-' || first == '+' || (first == '.' && expects_operand(previous))) {
    return read_number(text);
  }
  if (starts_name(first)) return read_word(text, previous && previous->text == ".");
  for (const std::string_view mark :
       {"==", "!=", "<=", ">=", "&&", "||", "!", "<", ">", "(", ")", "[", "]", ",", ".", "*"}) {
    if (text.starts_with(mark)) return {.kind = TokenKind::punctuation, .text = mark};
  }
  return read_word(text, false);
}

}  // namespace

std::vector<Token> tokenize(std::string_view text) {
  std::vector<Token> tokens;
  tokens.reserve(8);
  for (auto rest = skip_space(text); !rest.empty();) {
    auto token = read_token(rest, tokens.empty() ? nullptr : &tokens.back());
    token.offset = text.size() - rest.size();
    rest = skip_space(rest.substr(token.text.size()));
    tokens.push_back(std::move(token));
  }
  tokens.push_back({.offset = text.size()});
  return tokens;
}

}  // namespace wheelmill::expr
