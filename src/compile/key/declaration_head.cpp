#include "compile/key/declaration_head.hpp"

#include <algorithm>
#include <initializer_list>

namespace wheelmill::compile {
namespace {

using Tokens = std::span<const PlacedToken>;

bool is_any_of(const Token& token, std::initializer_list<std::string_view> texts) {
  return std::ranges::find(texts, token.text) != texts.end();
}

bool is_class_key(const Token& token) { return is_any_of(token, {"struct", "class", "union", "enum"}); }

// The parentheses after these words do not belong to a declarator.
bool is_annotation(const Token& token) {
  return is_any_of(
      token, {"__attribute__", "__attribute", "__declspec", "alignas", "_Alignas", "asm", "__asm", "__asm__",
              "decltype", "__decltype", "typeof", "__typeof", "__typeof__", "_Atomic", "requires"});
}

// Returns the index after the bracket that closes the one at `at`.
size_t after_brackets(Tokens tokens, size_t at) {
  for (size_t depth = 0; at < tokens.size();) {
    if (opens_bracket(tokens[at])) ++depth;
    if (closes_bracket(tokens[at++]) && --depth == 0) break;
  }
  return at;
}

// Like `after_brackets`, for template arguments. A `<` that is really a comparison makes this skip to the
// end, so the declaration then has no name.
size_t after_angle_brackets(Tokens tokens, size_t at) {
  for (size_t depth = 0; at < tokens.size();) {
    if (opens_bracket(tokens[at])) {
      at = after_brackets(tokens, at);
      continue;
    }
    if (tokens[at] == "<" && tokens[at - 1].is_word()) ++depth;
    if (tokens[at++] == ">" && --depth == 0) break;
  }
  return at;
}

// Goes through a declaration's outermost tokens, up to the end of a function's name or to an initialiser.
class HeadReader {
 public:
  explicit HeadReader(Tokens tokens) : tokens_(tokens), head_size_(tokens.size()) {
    for (size_t at = 0; at < tokens_.size() && !is_function_ && !has_initialiser_;) at = read(at);
  }

  bool ends_with_semicolon() const { return has_initialiser_ || has_class_body_; }

  void describe(Declaration& declaration) {
    declaration.kind = kind();
    declaration.head_size = head_size_;
    declaration.names = std::move(names_);
    if (declaration.kind == Declaration::Kind::assertion ||
        declaration.kind == Declaration::Kind::using_directive)
      declaration.names.clear();
  }

 private:
  const Token& token(size_t at) const {
    static const Token end;
    return at < tokens_.size() ? tokens_[at] : end;
  }

  // Returns the index of the next token to read.
  size_t read(size_t at) {
    const auto& current = token(at);
    if (is_annotation(current) && token(at + 1) == "(") return after_brackets(tokens_, at + 1);
    if (current == "[" && token(at + 1) == "[") return after_brackets(tokens_, at);
    if (current == "operator") return start_function(at);
    if (current == "final") return at + 1;
    if (current.is_word()) return read_word(at);
    if (current == "<" && token(at - 1).is_word()) {
      candidate_ = {};
      return after_angle_brackets(tokens_, at);
    }
    if (current == "(") return read_parentheses(at);
    if (current == "{") return read_braces(at);
    if (current == "=") start_initialiser(at);
    if (is_any_of(current, {";", ",", "[", ":"})) take_candidate();
    if (current == ":") is_in_base_list_ = true;
    return current == "[" ? after_brackets(tokens_, at) : at + 1;
  }

  size_t read_word(size_t at) {
    const auto& word = token(at);
    const bool is_qualified = token(at - 1) == "::" && token(0) != "using";
    is_template_ |= word == "template";
    is_typedef_ |= word == "typedef";
    is_extern_ |= word == "extern";
    is_constant_ |= word == "constexpr";
    is_inline_ |= is_any_of(word, {"inline", "__inline", "__inline__"});
    if (word == "enum") is_plain_enum_ = !is_class_key(token(at + 1));
    if (is_class_key(word)) has_class_key_ = true;
    if (!is_qualified && !is_class_key(word) && !is_in_base_list_) ++words_;
    candidate_ = is_qualified || is_class_key(word) || is_in_base_list_ ? "" : word.text;
    return at + 1;
  }

  size_t read_parentheses(size_t at) {
    // A pointer to a function: int (*name)(int).
    if (token(at + 1) == "*" && token(at + 2).is_word()) {
      names_.push_back(token(at + 2).text);
      candidate_ = {};
      is_pointer_ = true;
    }
    if (is_pointer_ || is_in_base_list_) return after_brackets(tokens_, at);
    // A name in parentheses: int (name)(int).
    if (token(at + 1).is_word() && token(at + 2) == ")" && token(at + 3) == "(")
      candidate_ = token(at + 1).text;
    take_candidate();
    // An argument that is a literal initialises a variable: Registry registry("name").
    if (token(at + 1).kind == Token::Kind::literal) return start_initialiser(at);
    return start_function(at);
  }

  size_t read_braces(size_t at) {
    if (!has_class_key_ || has_class_body_) return start_initialiser(at);
    take_candidate();
    head_size_ = at;
    has_class_body_ = true;
    is_in_base_list_ = false;
    words_ = 1;
    const size_t end = after_brackets(tokens_, at);
    for (size_t i = at + 1; is_plain_enum_ && i < end;) {
      if (token(i).is_word() && (i == at + 1 || token(i - 1) == ",")) names_.push_back(token(i).text);
      i = opens_bracket(token(i)) ? after_brackets(tokens_, i) : i + 1;
    }
    return end;
  }

  size_t start_function(size_t at) {
    is_function_ = true;
    while (at < tokens_.size() && token(at) != "{")
      at = opens_bracket(token(at)) ? after_brackets(tokens_, at) : at + 1;
    has_function_body_ = at < tokens_.size();
    head_size_ = std::min(head_size_, at);
    return at;
  }

  size_t start_initialiser(size_t at) {
    take_candidate();
    has_initialiser_ = true;
    head_size_ = std::min(head_size_, at);
    return at;
  }

  void take_candidate() {
    if (!candidate_.empty()) names_.push_back(std::exchange(candidate_, {}));
  }

  Declaration::Kind kind() const {
    using enum Declaration::Kind;
    const auto& first = token(token(0) == "__extension__" ? 1 : 0);
    if (is_any_of(first, {";", "static_assert", "_Static_assert"})) return assertion;
    if (first == "namespace") return namespace_alias;
    if (first == "using" && token(1) == "namespace") return using_directive;
    // An explicit instantiation or specialisation of a function is compiled even if nothing uses it.
    if (first == "template" && token(1) != "<") return emits_code;
    if (first == "template" && token(2) == ">" && has_function_body_ && !is_inline_ && !is_constant_)
      return emits_code;
    if (is_template_) return templated;
    // More than one word after `struct` declares a variable too.
    if (first == "using" || is_typedef_ || (has_class_key_ && !is_function_ && words_ <= 1)) return type;
    if (has_attribute({"alias", "constructor", "destructor", "global", "ifunc", "used"})) return emits_code;
    if (is_constant_) return unused_is_free;
    if (!has_function_body_)
      return is_function_ || (is_extern_ && !has_initialiser_) ? unused_is_free : emits_code;
    // In C, `extern inline` is an ordinary definition.
    const bool is_extern_inline = is_extern_ && token(1).kind != Token::Kind::literal;
    return is_inline_ && (!is_extern_inline || has_attribute({"gnu_inline"})) ? unused_is_free : emits_code;
  }

  bool has_attribute(std::initializer_list<std::string_view> names) const {
    for (size_t at = 0, attributes_end = 0; at < head_size_; ++at) {
      auto word = token(at).text;
      if (at >= attributes_end && word.starts_with("__attribute"))
        attributes_end = after_brackets(tokens_, at + 1);
      if (at >= attributes_end && word == "[" && token(at + 1) == "[")
        attributes_end = after_brackets(tokens_, at);
      if (word.size() > 4 && word.starts_with("__") && word.ends_with("__"))
        word = word.substr(2, word.size() - 4);
      if (at < attributes_end && std::ranges::find(names, word) != names.end()) return true;
    }
    return false;
  }

  Tokens tokens_;
  size_t head_size_;
  std::vector<std::string_view> names_;
  std::string_view candidate_;  // The last word, if the next symbol could show it to be a declared name.
  size_t words_ = 0;
  bool is_template_ = false;
  bool is_typedef_ = false;
  bool is_extern_ = false;
  bool is_inline_ = false;
  bool is_constant_ = false;
  bool is_function_ = false;
  bool is_pointer_ = false;
  bool is_plain_enum_ = false;
  bool is_in_base_list_ = false;
  bool has_class_key_ = false;
  bool has_class_body_ = false;
  bool has_function_body_ = false;
  bool has_initialiser_ = false;
};

}  // namespace

bool opens_bracket(const Token& token) { return token == "(" || token == "[" || token == "{"; }
bool closes_bracket(const Token& token) { return token == ")" || token == "]" || token == "}"; }

void read_head(Declaration& declaration) { HeadReader(declaration.tokens).describe(declaration); }

bool ends_with_semicolon(Tokens tokens) { return HeadReader(tokens).ends_with_semicolon(); }

std::string_view namespace_name(Tokens tokens) {
  for (size_t at = 0; at < tokens.size();) {
    if (tokens[at].is_word() && !is_annotation(tokens[at])) return tokens[at].text;
    at = opens_bracket(tokens[at]) ? after_brackets(tokens, at) : at + 1;
  }
  return {};
}

}  // namespace wheelmill::compile
