#include "compile/key/python/names.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "compile/key/python/headers.hpp"

namespace wheelmill::compile {
namespace {

bool is_ordinary_word(std::string_view name) {
  return std::ranges::all_of(name, [](char c) { return c >= 'a' && c <= 'z'; });
}

bool has_token(const Declaration& declaration, std::string_view text) {
  return std::ranges::find(declaration.tokens, text, &Token::text) != declaration.tokens.end();
}

// Whether the type's name at this index declares a variable, or is the operand of sizeof or the like.
bool needs_complete_type(const Declaration& declaration, size_t index) {
  const auto& tokens = declaration.tokens;
  if (index == 0 || index + 1 == tokens.size()) return true;
  return tokens[index + 1].is_word() || tokens[index + 1] == "{" ||
         (tokens[index - 1] == "(" && tokens[index + 1] == ")");
}

}  // namespace

WordUse use_of_word(const Declaration& declaration, size_t index) {
  const auto& tokens = declaration.tokens;
  const auto before = index > 0 ? tokens[index - 1].text : "";
  const auto after = index + 1 < tokens.size() ? tokens[index + 1].text : "";
  // The last test finds an alias: namespace p = py;
  if (after == "::" || before == "namespace" || before == "::" ||
      (index >= 3 && tokens[index - 3] == "namespace"))
    return WordUse::as_namespace;
  return before == "." || before == "->" ? WordUse::member : WordUse::plain;
}

bool PythonNames::add_from_python(const Declaration& declaration) {
  // Any word with Python's prefix counts, in case the declared names were not all found.
  for (const auto& token : declaration.tokens) {
    if (!token.is_word()) continue;
    if (has_python_prefix(token.text)) names_[token.text] = Kind::declared;
    // These are the fields of PyObject.
    if (token.text.starts_with("ob_")) names_[token.text] = Kind::member;
  }
  const auto& names = declaration.names;
  if (declaration.tokens.front() != "typedef" || has_token(declaration, "{") || names.size() != 1 ||
      !is_ordinary_word(names[0])) {
    add_from_torch(declaration);
    return true;
  }
  // The type of a function, such as `getter`, leads to Python's structs. An integer type does not.
  if (has_token(declaration, "(") || has_token(declaration, "struct") ||
      first_use(declaration, declaration.tokens.size(), false) != nullptr)
    names_[names[0]] = Kind::ordinary_word;
  return false;
}

void PythonNames::add_from_torch(const Declaration& declaration) {
  for (const auto name : declaration.names)
    names_[name] =
        declaration.kind == Declaration::Kind::namespace_alias ? Kind::a_namespace : Kind::declared;
}

bool PythonNames::matters_in_project(std::string_view word, WordUse use) const {
  const auto found = names_.find(word);
  if (found != names_.end() && found->second == Kind::ordinary_word) return use != WordUse::member;
  // torch hands out pointers to PyObject through names such as pyobj_slot and SafePyObject.
  return matters_in_library(word, use) || to_lower(word).contains("pyobj");
}

bool PythonNames::matters_in_library(std::string_view word, WordUse use) const {
  const auto found = names_.find(word);
  if (found == names_.end()) return false;
  const auto kind = found->second;
  return kind == Kind::member || (kind == Kind::declared && use != WordUse::member) ||
         (kind == Kind::a_namespace && use == WordUse::as_namespace);
}

const PlacedToken* PythonNames::first_use(const Declaration& declaration, size_t count, bool is_torch) const {
  const auto& tokens = declaration.tokens;
  for (size_t i = 0; i < count; ++i) {
    if (!tokens[i].is_word() || !names_.contains(tokens[i].text)) continue;
    const bool is_opaque = tokens[i] == "PyObject" && !needs_complete_type(declaration, i);
    const bool is_friend = i >= 2 && tokens[i - 2] == "friend" && tokens[i - 1] == "class";
    if (is_torch && (is_opaque || is_friend)) continue;
    if (matters_in_library(tokens[i].text, use_of_word(declaration, i))) return &tokens[i];
  }
  return nullptr;
}

}  // namespace wheelmill::compile
