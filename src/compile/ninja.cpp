#include "compile/ninja.hpp"

namespace wheelmill::compile {

Strings with_ninja_jobs(Strings words, int jobs) {
  for (size_t i = 0; i < words.size() && words[i] != "--"; ++i) {
    if (!words[i].starts_with('-') || words[i].starts_with("--")) continue;
    // As getopt reads it: flags may lead up to a letter that takes the rest of the word, or the next word.
    const size_t letter = words[i].find_first_of("dfjkltwC");
    if (letter == std::string::npos) continue;
    const char option = words[i][letter];
    if (option == 't') break;  // The remaining words are the tool's.
    size_t start = letter + 1;
    if (start == words[i].size()) {
      if (++i == words.size()) break;
      start = 0;
    }
    // 0 means no limit.
    const auto asked = parse_integer(words[i].substr(start)).value_or(0);
    if (option == 'j' && asked > 0 && asked < jobs)
      words[i] = words[i].substr(0, start) + std::to_string(jobs);
  }
  return words;
}

}  // namespace wheelmill::compile
