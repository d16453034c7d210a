// Finds the values that are written literally in a setup.py. The script is never run, because it would need
// torch and could do anything. Values that the script computes therefore stay unknown.
#pragma once

#include <set>

#include "base/text.hpp"
#include "scaffold/python_tokens.hpp"

namespace wheelmill::scaffold {

// An environment variable that the script reads.
struct Variable {
  std::string name;
  std::string fallback;  // The default, used when the variable is not set.
  std::string on;        // The value that the script treats as "enabled".
};

class SetupScript {
 public:
  explicit SetupScript(std::string_view source);

  // Returns the string, or the list of strings, passed as an argument of `setup`. Follows a variable.
  Strings argument(std::string_view keyword) const;
  // Returns the string, or the list of strings, in the first assignment to `name`.
  Strings assigned(std::string_view name) const;

  std::vector<Variable> variables() const;
  // Returns the top-level names of the imported modules.
  std::set<std::string> imports() const;
  // Whether the script uses `name` outside its import statements.
  bool uses(std::string_view name) const;
  // Whether any string in the script contains `text`.
  bool says(std::string_view text) const;
  // Returns the first argument of each `...Extension` call. A computed argument appears as "".
  std::set<std::string> extension_names() const;

 private:
  // Returns a `line_end` token if the index is out of range.
  const Token& at(size_t index) const { return tokens_[std::min(index, tokens_.size() - 1)]; }
  bool is_sign(size_t index, std::string_view sign) const { return at(index).is(Token::Kind::sign, sign); }
  bool starts_line(size_t index) const { return at(index - 1).kind == Token::Kind::line_end; }
  bool ends_value(size_t index) const;
  int nesting(size_t index) const;
  Strings literals_at(size_t index) const;
  Strings value_at(size_t index) const;

  std::vector<Token> tokens_;
};

// True for "1", "true", "on" and "yes", in any case.
bool means_yes(std::string_view value);

}  // namespace wheelmill::scaffold
