#include "compile/key/lexer.hpp"

#include <algorithm>
#include <string>

namespace wheelmill::compile {
namespace {

bool is_decimal_digit(char c) { return c >= '0' && c <= '9'; }

bool is_raw_string_prefix(std::string_view word) {
  return word == "R" || word == "LR" || word == "uR" || word == "UR" || word == "u8R";
}

}  // namespace

bool is_word_character(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || is_decimal_digit(c) || c == '$' ||
         byte >= 0x80;
}

Token Lexer::next() {
  skip_space();
  const size_t start = at_;
  Token token{.line = line_, .column = static_cast<uint32_t>(at_ - line_start_)};
  token.kind = take_token();
  token.text = text_.substr(start, at_ - start);
  is_first_on_line_ = false;
  return token;
}

// Moves past text that may contain line breaks.
void Lexer::advance_to(size_t end) {
  end = std::min(end, text_.size());
  const auto passed = text_.substr(0, end);
  while ((at_ = passed.find('\n', at_)) != std::string_view::npos) {
    ++line_;
    line_start_ = ++at_;
  }
  at_ = end;
}

void Lexer::skip_space() {
  while (at_ < text_.size()) {
    const char c = text_[at_];
    if (c == '\n') {
      ++line_;
      line_start_ = ++at_;
      is_first_on_line_ = true;
    } else if (c == ' ' || (c >= '\t' && c <= '\r') || c == '\\') {
      ++at_;
    } else if (c == '/' && peek(1) == '/') {
      advance_to(end_of_line());
    } else if (c == '/' && peek(1) == '*') {
      advance_to(std::min(text_.find("*/", at_ + 2), text_.size()) + 2);
    } else {
      return;
    }
  }
}

// A backslash before a line break continues the line.
size_t Lexer::end_of_line() const {
  size_t end = text_.find('\n', at_);
  while (end != std::string_view::npos &&
         (text_.substr(0, end).ends_with('\\') || text_.substr(0, end).ends_with("\\\r"))) {
    end = text_.find('\n', end + 1);
  }
  return end;
}

// An unclosed quote ends with its line, as it does in a skipped branch of #if.
size_t Lexer::end_of_quotes() const {
  size_t end = at_ + 1;
  while (end < text_.size() && text_[end] != text_[at_] && text_[end] != '\n')
    end += text_[end] == '\\' ? 2 : 1;
  return end < text_.size() && text_[end] == '\n' ? end : end + 1;
}

size_t Lexer::end_of_raw_string() const {
  constexpr size_t longest_delimiter = 16;
  const auto opening = text_.substr(at_ + 1, longest_delimiter + 1);
  const size_t length = opening.find('(');
  if (length == std::string_view::npos) return end_of_quotes();
  const auto closing = ")" + std::string(opening.substr(0, length)) + "\"";
  return std::min(text_.find(closing, at_ + length + 2), text_.size()) + closing.size();
}

Token::Kind Lexer::take_token() {
  if (at_ == text_.size()) return Token::Kind::end;
  const size_t start = at_;
  const char c = peek();
  if (c == '#' && is_first_on_line_) {
    advance_to(end_of_line());
    return Token::Kind::directive;
  }
  if (c == '"' || c == '\'') {
    advance_to(end_of_quotes());
    return Token::Kind::literal;
  }
  if (is_decimal_digit(c)) {
    while (is_word_character(peek()) || peek() == '.' || (peek() == '\'' && is_word_character(peek(1))))
      ++at_;
    return Token::Kind::literal;
  }
  if (is_word_character(c)) {
    while (is_word_character(peek())) ++at_;
    if (peek() != '"' || !is_raw_string_prefix(text_.substr(start, at_ - start))) return Token::Kind::word;
    advance_to(end_of_raw_string());
    return Token::Kind::literal;
  }
  at_ += (c == ':' && peek(1) == ':') || (c == '-' && peek(1) == '>') ? 2 : 1;
  return Token::Kind::symbol;
}

}  // namespace wheelmill::compile
