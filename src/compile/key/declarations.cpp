#include "compile/key/declarations.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "compile/key/declaration_head.hpp"
#include "compile/key/line_markers.hpp"

namespace wheelmill::compile {

const Declaration* DeclarationReader::next() {
  for (;;) {
    const auto token = next_token();
    if (token.kind == Token::Kind::end) return pending_.empty() ? nullptr : finish();
    if (token.kind == Token::Kind::directive && (pending_.empty() || !token.text.starts_with("#pragma"))) {
      declaration_.kind = Declaration::Kind::directive;
      declaration_.tokens = {token};
      declaration_.head_size = 1;
      declaration_.names.clear();
      return &declaration_;
    }
    if (depth_ == 0 && !pending_.empty() &&
        (token == "}" || (pending_.back() == "}" && ends_after_brace(token)))) {
      put_back_ = token;
      return finish();
    }
    if (depth_ == 0 && token == "{" && opens_scope()) continue;
    if (depth_ == 0 && token == "}" && scopes_.size() > 1) {
      scopes_.pop_back();
      continue;
    }
    pending_.push_back(token);
    if (opens_bracket(token)) ++depth_;
    if (closes_bracket(token) && depth_ > 0) --depth_;
    if (depth_ == 0 && token == ";") return finish();
  }
}

// Follows line markers, and returns the next other token.
PlacedToken DeclarationReader::next_token() {
  if (put_back_.kind != Token::Kind::end) return std::exchange(put_back_, {});
  for (;;) {
    const auto token = lexer_.next();
    const auto marker = token.kind == Token::Kind::directive ? parse_marker(token.text) : std::nullopt;
    if (!marker) return {token, positions_.size() - 1};

    size_t inclusion = positions_.back().inclusion;
    if (positions_.size() == 1) inclusions_[0].name = marker->name;
    if (marker->returns()) inclusion = inclusions_[inclusion].parent;
    if (marker->enters()) {
      inclusions_.push_back({marker->name, marker->flags.contains('3'), inclusion});
      inclusion = inclusions_.size() - 1;
    }
    positions_.push_back(
        {marker->name, marker->flags.substr(marker->enters() || marker->returns() ? 2 : 0), inclusion});
    lexer_.set_next_line(static_cast<uint32_t>(parse_integer(marker->line).value_or(0)));
  }
}

// If the pending tokens are the head of a namespace or of a linkage block, enters that scope.
bool DeclarationReader::opens_scope() {
  const bool is_linkage =
      pending_.size() == 2 && pending_[0] == "extern" && pending_[1].kind == Token::Kind::literal;
  const size_t keyword = !pending_.empty() && pending_[0] == "inline" ? 1 : 0;
  if (!is_linkage && (pending_.size() <= keyword || pending_[keyword] != "namespace")) return false;

  auto scope = scopes_.back();
  if (is_linkage) {
    scope.linkage = pending_[1].text;
  } else {
    if (scope.namespaces.empty()) scope.outermost = namespace_name(std::span(pending_).subspan(keyword + 1));
    for (const auto& token : pending_) scope.namespaces.append(token.text).append(" ");
  }
  // Each scope copies the heads of those around it. The limit keeps absurd nesting from taking quadratic
  // time.
  constexpr size_t longest_heads = 4096;
  if (scope.namespaces.size() > longest_heads) return false;
  scopes_.push_back(std::move(scope));
  pending_.clear();
  return true;
}

// A function ends with its closing brace. A class and an initialiser continue to a semicolon.
bool DeclarationReader::ends_after_brace(const Token& following) const {
  const bool can_begin_declaration =
      following.kind != Token::Kind::symbol || following == "[" || following == "::";
  return can_begin_declaration && !ends_with_semicolon(pending_);
}

const Declaration* DeclarationReader::finish() {
  declaration_.tokens.swap(pending_);
  pending_.clear();
  depth_ = 0;
  read_head(declaration_);
  return &declaration_;
}

}  // namespace wheelmill::compile
