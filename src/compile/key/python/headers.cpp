#include "compile/key/python/headers.hpp"

#include <algorithm>
#include <set>

#include "base/files.hpp"
#include "compile/key/lexer.hpp"

namespace wheelmill::compile {
namespace {

using MacroNames = std::set<std::string, std::less<>>;

void collect_macros(std::string_view header, MacroNames& names) {
  Lexer lexer(header);
  for (auto token = lexer.next(); token.kind != Token::Kind::end; token = lexer.next()) {
    if (token.kind != Token::Kind::directive) continue;
    Lexer directive(token.text.substr(1));
    if (directive.next() != "define") continue;
    if (const auto name = directive.next().text; has_python_prefix(name)) names.emplace(name);
  }
}

std::map<uint32_t, MacroUse> macro_uses_in(std::string_view source, const MacroNames& names) {
  std::map<uint32_t, MacroUse> uses;
  Lexer lexer(without_bom(source));
  for (auto token = lexer.next(); token.kind != Token::Kind::end; token = lexer.next()) {
    if (token.is_word() && names.contains(token.text))
      uses.try_emplace(token.line, MacroUse{std::string(token.text)});
    if (token.kind != Token::Kind::directive) continue;
    Lexer directive(token.text.substr(1));
    for (auto word = directive.next(); word.kind != Token::Kind::end; word = directive.next()) {
      // Python's manual tells every extension to define this macro before it includes Python.h.
      if (names.contains(word.text) && word != "PY_SSIZE_T_CLEAN")
        uses.try_emplace(token.line, MacroUse{std::string(word.text), true});
    }
  }
  return uses;
}

}  // namespace

std::optional<PythonHeaders> PythonHeaders::find(const std::vector<NamedFile>& files) {
  const auto found = std::ranges::find_if(
      files, [](const NamedFile& file) { return file.is_read && file.path.ends_with("/Python.h"); });
  if (found == files.end()) return std::nullopt;
  PythonHeaders headers;
  headers.source_ = files.front().path;
  headers.directory_ = found->path.substr(0, found->path.rfind('/') + 1);
  return headers;
}

HeaderKind PythonHeaders::kind_of(const std::string& path, bool is_system) const {
  // A project may be Python, pybind11 or torch itself, or may keep a Python.h among its own files.
  const auto is_installed_in = [&](std::string_view part) {
    const size_t at = path.find(part);
    return at != std::string::npos && !source_.starts_with(path.substr(0, at + part.size()));
  };
  if (path == source_) return HeaderKind::other;
  if (path.starts_with(directory_) && is_installed_in(directory_)) return HeaderKind::python;
  if (is_installed_in("/include/pybind11/")) return HeaderKind::pybind11;
  if (is_installed_in("/torch/include/") || is_installed_in("/libtorch/include/")) return HeaderKind::torch;
  return is_system ? HeaderKind::system : HeaderKind::other;
}

bool has_python_prefix(std::string_view name) {
  if (name.starts_with('_')) name.remove_prefix(1);
  if (name.size() < 3) return false;
  const bool continues_in_capitals = name[2] == '_' || (name[2] >= 'A' && name[2] <= 'Z');
  return continues_in_capitals && (name.starts_with("Py") || name.starts_with("PY"));
}

Result<MacroUses> find_macro_uses(const PythonHeaders& headers, const std::vector<NamedFile>& files) {
  MacroNames names;
  for (const auto& file : files) {
    const auto kind = headers.kind_of(file.path, file.is_system);
    if (file.is_read && (kind == HeaderKind::python || kind == HeaderKind::pybind11))
      collect_macros(TRY(read_file(file.path)), names);
  }
  MacroUses uses;
  for (const auto& file : files) {
    if (!file.is_read || headers.kind_of(file.path, file.is_system) != HeaderKind::other) continue;
    const auto source = TRY(read_file(file.path));
    if (source.contains("Py") || source.contains("PY")) uses[file.path] = macro_uses_in(source, names);
  }
  return uses;
}

}  // namespace wheelmill::compile
