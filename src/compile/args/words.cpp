#include "compile/args/words.hpp"

#include <algorithm>
#include <optional>

namespace wheelmill::compile {

Result<Strings> shell_words(std::string_view command, Redirections redirections) {
  using namespace std::string_view_literals;
  Strings words;
  bool in_word = false;
  char quote = 0;
  for (size_t i = 0; i < command.size(); ++i) {
    const char c = command[i];
    if (quote == 0 && (c == '>' || c == '|')) {
      if (redirections == Redirections::refuse) return fail("the command redirects its output");
      break;
    }
    if (quote == 0 && (c == ' ' || c == '\t')) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();

    const auto special = quote == '\'' ? ""sv : quote == '"' ? "$`"sv : "$`;&<()*?[{~#\n"sv;
    const bool escapes = c == '\\' && i + 1 < command.size() &&
                         (quote == 0 || (quote == '"' && R"($`"\)"sv.contains(command[i + 1])));
    if (escapes) {
      words.back() += command[++i];
    } else if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    } else if (quote != 0 && c == quote) {
      quote = 0;
    } else if (special.contains(c)) {
      return fail("the shell would expand an argument");
    } else {
      words.back() += c;
    }
  }
  if (quote != 0) return fail("an argument has an unclosed quote or a line break");
  return words;
}

bool is_one_of(std::string_view word, std::string_view words) {
  const auto list = split_words(words);
  return std::ranges::find(list, word) != list.end();
}

void append(Strings& list, const Strings& more) { list.insert(list.end(), more.begin(), more.end()); }

}  // namespace wheelmill::compile
