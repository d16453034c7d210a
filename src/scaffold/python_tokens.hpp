// Splits Python source into tokens. This is not a complete tokenizer: it only has to find calls and literals
// in a setup.py without running it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wheelmill::scaffold {

struct Token {
  // A `word` is a name or a number, including any dots. An f-string with a replacement field is a `pattern`,
  // not a `literal`.
  enum class Kind { word, literal, pattern, sign, line_end };

  Kind kind = Kind::line_end;
  std::string text;  // For a string: without the quotes, and with its escapes not decoded.

  bool is(Kind wanted, std::string_view spelled) const { return kind == wanted && text == spelled; }
};

// Drops comments, and line ends inside brackets. Never fails. The last token is always a `line_end`.
std::vector<Token> python_tokens(std::string_view source);

}  // namespace wheelmill::scaffold
