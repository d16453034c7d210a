// Cuts Python's source into tokens, well enough to find calls and literals in a setup.py without running it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wheelmill::scaffold {

struct Token {
  // A `word` is a name or a number, with its dots. An f-string with a field is a `pattern`, and no literal.
  enum class Kind { word, literal, pattern, sign, line_end };

  Kind kind = Kind::line_end;
  std::string text;  // A string's has no quotes, and keeps its escapes.

  bool is(Kind wanted, std::string_view spelled) const { return kind == wanted && text == spelled; }
};

// Comments are dropped, and so are the line ends within brackets. Any text gives tokens, and a last
// `line_end`.
std::vector<Token> python_tokens(std::string_view source);

}  // namespace wheelmill::scaffold
