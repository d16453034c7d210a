// What a setup.py says in so many words. It is read and never run, so what it computes stays unknown.
#pragma once

#include <set>

#include "base/text.hpp"
#include "scaffold/python_tokens.hpp"

namespace wheelmill::scaffold {

// A variable of the environment that the script reads.
struct Variable {
  std::string name;
  std::string fallback;  // What it takes when the variable is not set.
  std::string on;        // The value that it compares it with to mean yes.
};

class SetupScript {
 public:
  explicit SetupScript(std::string_view source);

  // The string, or the list's strings, of one of `setup`'s arguments, also by way of a variable.
  Strings argument(std::string_view keyword) const;
  // The same for the first assignment to a name.
  Strings assigned(std::string_view name) const;

  std::vector<Variable> variables() const;
  // The top-level names of what it imports.
  std::set<std::string> imports() const;
  // Whether it uses the name outside its imports.
  bool uses(std::string_view name) const;
  // Whether one of its strings holds the text.
  bool says(std::string_view text) const;
  // The first argument of each call of a `...Extension`; empty where that is computed.
  std::set<std::string> extension_names() const;

 private:
  // A `line_end` beyond either end.
  const Token& at(size_t index) const { return tokens_[std::min(index, tokens_.size() - 1)]; }
  bool is_sign(size_t index, std::string_view sign) const { return at(index).is(Token::Kind::sign, sign); }
  bool starts_line(size_t index) const { return at(index - 1).kind == Token::Kind::line_end; }
  bool ends_value(size_t index) const;
  int nesting(size_t index) const;
  Strings literals_at(size_t index) const;
  Strings value_at(size_t index) const;

  std::vector<Token> tokens_;
};

// "1", "true", "ON" and their like.
bool means_yes(std::string_view value);

}  // namespace wheelmill::scaffold
