#include "backend/arguments.hpp"

#include <utility>

namespace wheelmill::backend {

Strings split_arguments(std::string_view text) {
  Strings words;
  bool quoted = false;
  bool in_word = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (!quoted && (text[i] == ' ' || text[i] == '\t' || text[i] == '\n')) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (text.substr(i).starts_with("\\\"")) {
      words.back() += text[++i];
    } else if (text[i] == '"') {
      quoted = !quoted;
    } else {
      words.back() += text[i];
    }
  }
  return words;
}

}  // namespace wheelmill::backend
