#include "compile/key/python/on_demand.hpp"

#include <algorithm>
#include <span>

#include "base/text.hpp"

namespace wheelmill::compile {
namespace {

// As in "typedef unsigned long size_t;".
bool is_plain_typedef(const Declaration& declaration) {
  const auto& tokens = declaration.tokens;
  return tokens.size() > 3 && tokens.front() == "typedef" && tokens.back() == ";" &&
         std::all_of(tokens.begin(), tokens.end() - 1, [](const Token& token) { return token.is_word(); });
}

}  // namespace

std::string tokens_text(const Declaration& declaration) {
  std::string text;
  const Token* previous = nullptr;
  for (const auto& token : declaration.tokens) {
    // Symbols that touch may be one operator.
    const bool touches = previous != nullptr && !token.is_word() && !previous->is_word() &&
                         previous->text.end() == token.text.begin();
    text.append(touches ? "" : " ").append(token.text);
    previous = &token;
  }
  return text;
}

OnDemandDeclarations::OnDemandDeclarations() {
  const auto keywords = split_words(
      "bool char const double enum extern float inline int long noexcept restrict return short signed sizeof "
      "static "
      "struct throw true typedef union unsigned void volatile wchar_t");
  known_words_.insert(keywords.begin(), keywords.end());
}

void OnDemandDeclarations::add(const Declaration& declaration, std::string_view context) {
  Waiting waiting;
  if (is_plain_typedef(declaration)) {
    waiting = resolve_typedef(declaration);
  } else {
    waiting.text = std::string(context) + tokens_text(declaration);
    for (const auto& token : declaration.tokens) {
      if (token.is_word()) waiting.words.push_back(token.text);
    }
  }
  declarations_.push_back(std::move(waiting));

  Words mentions;
  for (const auto name : possible_names(declaration)) {
    auto& known = names_[name];
    if (known.is_mentioned) {
      need(declarations_.size() - 1, mentions);
    } else {
      known.waiting.push_back(declarations_.size() - 1);
    }
  }
  for (const auto name : mentions) mention(name);
}

// The reader of declarations can overlook a name, such as that of an enumerator inside a struct. So any word
// counts that could be a new name.
OnDemandDeclarations::Words OnDemandDeclarations::possible_names(const Declaration& declaration) {
  auto names = declaration.names;
  size_t braces = 0;
  bool has_enum = false;
  std::string_view previous;
  for (const auto& token : declaration.tokens) {
    if (token == "{") ++braces;
    if (token == "}" && braces > 0) --braces;
    has_enum |= token == "enum";
    const bool is_member = braces > 0 && !has_enum && previous != "struct" && previous != "union";
    if (token.is_word() && !is_member && !token.text.starts_with("__") && !known_words_.contains(token.text))
      names.push_back(token.text);
    previous = token.text;
  }
  known_words_.insert(declaration.names.begin(), declaration.names.end());
  return names;
}

void OnDemandDeclarations::mention(std::string_view name) {
  for (Words pending;; pending.pop_back()) {
    auto& known = names_[name];
    known.is_mentioned = true;
    for (const size_t declaration : std::exchange(known.waiting, {})) need(declaration, pending);
    if (pending.empty()) return;
    name = pending.back();
  }
}

// Two headers may declare one type through different chains of typedefs. So the chain is replaced by its end.
OnDemandDeclarations::Waiting OnDemandDeclarations::resolve_typedef(const Declaration& declaration) {
  const auto& tokens = declaration.tokens;
  Words type;
  for (const auto& token : std::span(tokens).subspan(1, tokens.size() - 3)) {
    const auto known = typedefs_.find(token.text);
    // Longer types do not exist. The limit keeps a chain from doubling the length at each link.
    constexpr size_t most_words = 8;
    if (known == typedefs_.end() || known->second.size() > most_words || type.size() > most_words ||
        (!type.empty() && (type.back() == "struct" || type.back() == "union" || type.back() == "enum"))) {
      type.push_back(token.text);
    } else {
      type.insert(type.end(), known->second.begin(), known->second.end());
    }
  }
  const auto name = tokens.end()[-2].text;
  typedefs_[name] = type;
  Waiting waiting{.text = std::string(name) + " =", .words = type};
  for (const auto word : type) waiting.text.append(" ").append(word);
  return waiting;
}

void OnDemandDeclarations::need(size_t declaration, Words& mentions) {
  auto [text, words] = std::exchange(declarations_[declaration], {});
  if (text.empty()) return;
  mentions.insert(mentions.end(), words.begin(), words.end());
  if (ever_needed_.insert(text).second) needed_.insert(std::move(text));
}

}  // namespace wheelmill::compile
