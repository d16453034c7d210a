// Splits a preprocessor's output into its declarations at namespace scope.
//
// This is not a C++ parser. It follows brackets and a few keywords, which is enough to find where a
// declaration ends and which names it declares. Every token except the brackets of namespaces and linkage
// blocks belongs to exactly one declaration, even where the guess is wrong.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compile/key/lexer.hpp"

namespace wheelmill::compile {

// One reading of a file by the preprocessor.
struct Inclusion {
  std::string_view name;  // As line markers spell it.
  bool is_system = false;
  size_t parent = 0;  // The index of the inclusion that has the #include. The source file is number 0.
};

// What a line marker says about the text after it.
struct Position {
  std::string_view name;  // This differs from the inclusion's name after a #line directive.
  std::string_view flags;
  size_t inclusion = 0;
};

struct PlacedToken : Token {
  size_t position = 0;  // An index into `DeclarationReader::positions`.
};

struct Declaration {
  enum class Kind {
    directive,        // A #pragma between declarations, or a #define or #undef anywhere.
    assertion,        // A static_assert, or an empty declaration.
    type,             // A class, an enum, a typedef or a using-declaration.
    namespace_alias,  // namespace py = pybind11;
    using_directive,  // using namespace std;
    templated,        // A template, or a specialisation of one.
    unused_is_free,   // A function or a variable that adds nothing to the object unless it is used.
    emits_code,       // Any other function or variable.
  };

  Kind kind = Kind::directive;
  std::vector<PlacedToken> tokens;
  size_t head_size = 0;  // The number of tokens before the body or the initialiser.
  // The names by which other code can use the declaration. An operator, a specialisation and the definition
  // of a member have none.
  std::vector<std::string_view> names;
};

// The namespace or linkage block around a declaration.
struct Scope {
  std::string_view outermost;  // The name of the outermost namespace.
  std::string namespaces;      // The heads of all enclosing namespaces. Empty in the global namespace.
  std::string_view linkage;    // "C" or "C++", in quotes. Empty outside any linkage block.
};

class DeclarationReader {
 public:
  // The text must outlive the reader and the declarations.
  explicit DeclarationReader(std::string_view text) : lexer_(text) {}

  // Returns null at the end of the text. The result is valid until the next call.
  const Declaration* next();

  const Scope& scope() const { return scopes_.back(); }
  const std::vector<Inclusion>& inclusions() const { return inclusions_; }
  const std::vector<Position>& positions() const { return positions_; }

 private:
  PlacedToken next_token();
  bool opens_scope();
  bool ends_after_brace(const Token& following) const;
  const Declaration* finish();

  Lexer lexer_;
  std::vector<Inclusion> inclusions_{1};
  std::vector<Position> positions_{1};
  std::vector<Scope> scopes_{1};
  std::vector<PlacedToken> pending_;  // The tokens of the declaration that is being read.
  PlacedToken put_back_;
  size_t depth_ = 0;  // Of brackets in `pending_`.
  Declaration declaration_;
};

}  // namespace wheelmill::compile
