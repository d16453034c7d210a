#include "scaffold/setup_script.hpp"

#include <algorithm>

namespace wheelmill::scaffold {
namespace {

using TokenKind = Token::Kind;

// How many tokens after an environment variable's name to search for the value that it is compared with.
constexpr size_t comparison_reach = 16;

std::string_view last_name(std::string_view dotted) { return dotted.substr(dotted.rfind('.') + 1); }

bool is_variable_name(std::string_view text) {
  return !text.empty() && text.front() >= 'A' &&
         text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == std::string_view::npos;
}

// Returns the matching "yes" value: "TRUE" for "FALSE", "on" for "off", and so on.
std::string opposite_of(const std::string& no) {
  static const StringMap opposites{{"FALSE", "TRUE"}, {"False", "True"}, {"false", "true"}, {"OFF", "ON"},
                                   {"off", "on"},     {"NO", "YES"},     {"no", "yes"}};
  return value_or(opposites, no, "1");
}

}  // namespace

bool means_yes(std::string_view value) {
  const auto word = to_lower(value);
  return word == "1" || word == "true" || word == "on" || word == "yes";
}

SetupScript::SetupScript(std::string_view source) : tokens_(python_tokens(source)) {}

bool SetupScript::ends_value(size_t index) const {
  return at(index).kind == TokenKind::line_end || is_sign(index, ",") || nesting(index) < 0;
}

int SetupScript::nesting(size_t index) const {
  if (at(index).kind != TokenKind::sign) return 0;
  const auto& sign = at(index).text;
  return std::string_view("([{").contains(sign) ? 1 : std::string_view(")]}").contains(sign) ? -1 : 0;
}

Strings SetupScript::literals_at(size_t index) const {
  if (at(index).kind == TokenKind::literal && ends_value(index + 1)) return {at(index).text};
  Strings items;
  if (nesting(index) <= 0) return items;
  for (size_t i = index + 1, depth = 1; depth > 0 && at(i).kind != TokenKind::line_end;
       depth += nesting(i++)) {
    const bool whole = (i == index + 1 || is_sign(i - 1, ",")) && ends_value(i + 1);
    if (depth == 1 && whole && at(i).kind == TokenKind::literal) items.push_back(at(i).text);
  }
  return items;
}

Strings SetupScript::value_at(size_t index) const {
  return at(index).kind == TokenKind::word && ends_value(index + 1) ? assigned(at(index).text)
                                                                    : literals_at(index);
}

Strings SetupScript::assigned(std::string_view name) const {
  for (size_t i = 0; i < tokens_.size(); ++i) {
    if (!starts_line(i) || !at(i).is(TokenKind::word, name)) continue;
    if (is_sign(i + 1, "=")) return literals_at(i + 2);
    if (is_sign(i + 1, ":") && is_sign(i + 3, "=")) return literals_at(i + 4);
  }
  return {};
}

Strings SetupScript::argument(std::string_view keyword) const {
  int depth = 0;  // The bracket depth inside a call of `setup`.
  for (size_t i = 0; i < tokens_.size(); ++i) {
    if (depth > 0 || (is_sign(i, "(") && last_name(at(i - 1).text) == "setup")) depth += nesting(i);
    if (depth == 1 && at(i).is(TokenKind::word, keyword) && is_sign(i + 1, "=")) return value_at(i + 2);
  }
  return {};
}

std::vector<Variable> SetupScript::variables() const {
  std::vector<Variable> found;
  for (size_t i = 0; i < tokens_.size(); ++i) {
    if (at(i).kind != TokenKind::literal || !is_variable_name(at(i).text)) continue;
    // Matches forms such as os.getenv("A"), os.environ["A"], check_env_flag("A") and "A" in os.environ.
    const bool is_argument =
        nesting(i - 1) > 0 && to_lower(at(i - 2).text).contains("env") && !is_sign(i + 2, "=");
    if (!is_argument && !(at(i + 1).is(TokenKind::word, "in") && at(i + 2).text.contains("environ")))
      continue;
    Variable variable{at(i).text};
    const bool has_fallback = is_sign(i + 1, ",") && at(i + 2).kind == TokenKind::literal;
    if (has_fallback) variable.fallback = at(i + 2).text;
    variable.on = means_yes(variable.fallback) ? variable.fallback : opposite_of(variable.fallback);
    for (size_t j = i + (has_fallback ? 3 : 1); j < i + comparison_reach; ++j) {
      if (at(j).kind == TokenKind::line_end || at(j).text == "or" || at(j).text == "and") break;
      if (at(j).kind != TokenKind::literal || !means_yes(at(j).text)) continue;
      variable.on = at(j).text;
      break;
    }
    found.push_back(std::move(variable));
  }
  return found;
}

std::set<std::string> SetupScript::imports() const {
  std::set<std::string> names;
  for (size_t i = 0; i < tokens_.size(); ++i) {
    const bool is_from = at(i).is(TokenKind::word, "from");
    if (!starts_line(i) || (!is_from && !at(i).is(TokenKind::word, "import"))) continue;
    names.emplace(split(at(i + 1).text, '.').front());
    for (size_t j = i; !is_from && at(j).kind != TokenKind::line_end; ++j) {
      if (is_sign(j, ",")) names.emplace(split(at(j + 1).text, '.').front());
    }
  }
  return names;
}

bool SetupScript::uses(std::string_view name) const {
  bool in_import = false;
  for (size_t i = 0; i < tokens_.size(); ++i) {
    if (starts_line(i)) in_import = at(i).text == "from" || at(i).text == "import";
    if (!in_import && at(i).kind == TokenKind::word && last_name(at(i).text) == name) return true;
  }
  return false;
}

bool SetupScript::says(std::string_view text) const {
  return std::ranges::any_of(tokens_, [&](const Token& token) {
    return (token.kind == TokenKind::literal || token.kind == TokenKind::pattern) &&
           token.text.contains(text);
  });
}

std::set<std::string> SetupScript::extension_names() const {
  std::set<std::string> names;
  for (size_t i = 0; i < tokens_.size(); ++i) {
    const auto& callee = at(i).text;
    if (at(i).kind != TokenKind::word || !is_sign(i + 1, "(") || at(i - 1).text == "class" ||
        !to_lower(callee).ends_with("extension") || callee.contains("Build") || at(i - 1).text == "def") {
      continue;
    }
    const size_t first = at(i + 2).text == "name" && is_sign(i + 3, "=") ? i + 4 : i + 2;
    names.insert(at(first).kind == TokenKind::literal && ends_value(first + 1) ? at(first).text : "");
  }
  return names;
}

}  // namespace wheelmill::scaffold
