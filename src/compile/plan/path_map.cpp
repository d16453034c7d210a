#include "compile/plan/path_map.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace wheelmill::compile {

void PathMap::add(const std::string& from, const std::string& to) {
  // -ffile-prefix-map ends the prefix at "=". nvcc also splits the option at commas and passes it through a
  // shell.
  const bool can_be_passed = (from + to).find_first_of("=,'\"\\$`\t\n") == std::string::npos;
  const bool is_known = std::ranges::find(rules_, from, &Rule::from) != rules_.end();
  if (from.size() < 2 || !can_be_passed || is_known) return;
  const auto longer =
      std::ranges::find_if(rules_, [&](const Rule& rule) { return rule.from.size() > from.size(); });
  rules_.insert(longer, {from, to});
}

std::string PathMap::map(std::string_view path) const {
  const Rule* longest = nullptr;
  for (const auto& rule : rules_) {
    if (path.starts_with(rule.from)) longest = &rule;
  }
  if (longest == nullptr) return std::string(path);
  return longest->to + std::string(path.substr(longest->from.size()));
}

Strings PathMap::options() const {
  Strings options;
  for (const auto& rule : rules_)
    options.push_back(fmt::format("-ffile-prefix-map={}={}", rule.from, rule.to));
  return options;
}

bool PathMap::overlaps(std::string_view prefix) const {
  return std::ranges::any_of(rules_, [&](const Rule& rule) {
    return rule.from.starts_with(prefix) || prefix.starts_with(rule.from);
  });
}

bool PathMap::occurs_in(std::string_view bytes) const {
  return std::ranges::any_of(rules_, [&](const Rule& rule) { return bytes.contains(rule.from); });
}

}  // namespace wheelmill::compile
