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

Strings differences(const Ingredients& before, const Ingredients& now) {
  constexpr std::array nouns{"the tool ", "the flag ", "the environment variable ", "", "the file ", ""};
  std::map<Ingredients::key_type, const char*> changes;
  for (const auto& [what, digest] : before) {
    if (!now.contains(what)) changes[what] = "was removed";
  }
  for (const auto& [what, digest] : now) {
    const auto old = before.find(what);
    if (old == before.end()) changes[what] = "is new";
    if (old != before.end() && old->second != digest) changes[what] = "changed";
  }

  Strings sentences;
  for (const auto& [what, change] : changes) {
    const auto& [kind, name] = what;
    if (kind > Ingredient::effect || (kind == Ingredient::effect && !sentences.empty())) break;
    sentences.push_back(fmt::format("{}{} {}", nouns.at(static_cast<size_t>(kind)), name, change));
  }
  return sentences;
}

}  // namespace wheelmill::compile
