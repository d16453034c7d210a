#include "compile/key/ingredients.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "compile/hasher.hpp"

namespace wheelmill::compile {

void add_ingredient(Ingredients& ingredients, Ingredient kind, std::string name, std::string_view value) {
  auto& digest = ingredients[{kind, std::move(name)}];
  digest = Hasher().add(digest).add(value).digest().substr(0, 12);
}

Strings differences(const Ingredients& before, const Ingredients& now, const std::string& python_use) {
  constexpr std::array nouns{"the tool ", "the flag ", "the environment variable ", "", "the file ", ""};
  constexpr std::string_view changed = "changed";
  std::map<Ingredients::key_type, std::string_view> changes;
  for (const auto& [what, digest] : before) {
    if (!now.contains(what)) changes[what] = "was removed";
  }
  for (const auto& [what, digest] : now) {
    const auto old = before.find(what);
    if (old == before.end()) changes[what] = "is new";
    if (old != before.end() && old->second != digest) changes[what] = changed;
  }

  const auto python = changes.find({Ingredient::python, ""});
  const bool is_another_python = python != changes.end() && python->second == changed;
  Strings sentences;
  if (is_another_python && !python_use.empty()) sentences.push_back(std::string(another_python) + python_use);
  for (const auto& [what, change] : changes) {
    const auto& [kind, name] = what;
    if (kind > Ingredient::effect ||
        (kind == Ingredient::effect && (is_another_python || !sentences.empty())))
      break;
    // Each Python includes other system headers.
    if (kind == Ingredient::file && is_another_python && change != changed) continue;
    sentences.push_back(fmt::format("{}{} {}", nouns.at(static_cast<size_t>(kind)), name, change));
  }
  if (is_another_python && sentences.empty())
    sentences.push_back(std::string(another_python) +
                        "Python's headers change the rest of the preprocessed text");
  return sentences;
}

}  // namespace wheelmill::compile
