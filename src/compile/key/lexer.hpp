// Splits C and C++ text into tokens, for checks that must be much cheaper than a compiler's front end.
//
// It reads both source files and a preprocessor's output. It accepts any bytes, and never fails.
#pragma once

#include <cstdint>
#include <string_view>

namespace wheelmill::compile {

struct Token {
  enum class Kind {
    end,
    word,       // An identifier or a keyword.
    literal,    // A number, a character or a string.
    symbol,     // "::", "->", or any other single character.
    directive,  // A whole line that starts with '#', including its continuation lines.
  };

  Kind kind = Kind::end;
  std::string_view text;
  uint32_t line = 0;
  uint32_t column = 0;

  bool is_word() const { return kind == Kind::word; }
  bool operator==(std::string_view other) const { return text == other; }
};

class Lexer {
 public:
  // The text must outlive the tokens.
  explicit Lexer(std::string_view text) : text_(text) {}

  // Skips white space and comments. After the last token, returns tokens of the kind `end`.
  Token next();
  // Sets the number of the line after the current one, as a line marker does.
  void set_next_line(uint32_t line) { line_ = line - 1; }

 private:
  char peek(size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }
  void advance_to(size_t end);
  void skip_space();
  size_t end_of_line() const;
  size_t end_of_quotes() const;
  size_t end_of_raw_string() const;
  Token::Kind take_token();

  std::string_view text_;
  size_t at_ = 0;
  size_t line_start_ = 0;
  uint32_t line_ = 1;
  bool is_first_on_line_ = true;
};

bool is_word_character(char c);

}  // namespace wheelmill::compile
