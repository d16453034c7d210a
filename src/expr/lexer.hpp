// Splits the text of an expression into tokens. The lexer never fails: bad input becomes an invalid token, so
// that the parser reports whichever error comes first in the text.
#pragma once

#include <string_view>
#include <vector>

#include "expr/value.hpp"

namespace wheelmill::expr {

enum class TokenKind { literal, name, punctuation, invalid, end };

struct Token {
  TokenKind kind = TokenKind::end;
  std::string_view text;
  size_t offset = 0;
  Value value;  // Set only for a literal.
};

// The last token always has the kind `end`. Text that forms no token has the kind `invalid`.
std::vector<Token> tokenize(std::string_view text);

}  // namespace wheelmill::expr
