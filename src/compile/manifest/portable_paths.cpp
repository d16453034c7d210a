#include "compile/manifest/portable_paths.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "compile/hasher.hpp"

namespace wheelmill::compile {
namespace {

std::string between_nuls(std::string_view name) { return '\0' + std::string(name) + '\0'; }

}  // namespace

PortablePaths::PortablePaths(const PathMap& paths, const std::string& output)
    : output_{output, between_nuls("")} {
  std::map<std::string, int> spellings;
  for (const auto& [from, to] : std::views::reverse(paths.rules())) {
    // The name is hashed, so that no other prefix can occur in a label.
    const auto name = fmt::format("{} {}", spellings[to]++, to);
    labels_.push_back({from, between_nuls(Hasher().add(name).digest().substr(0, 8))});
  }
}

std::string PortablePaths::to_portable(std::string_view path) const {
  for (const auto& [prefix, name] : labels_) {
    if (path.starts_with(prefix)) return name + std::string(path.substr(prefix.size()));
  }
  return std::string(path);
}

std::string PortablePaths::to_own(std::string_view path) const {
  for (const auto& [prefix, name] : labels_) {
    if (path.starts_with(name)) return prefix + std::string(path.substr(name.size()));
  }
  return std::string(path);
}

std::string PortablePaths::text_to_portable(std::string text) const {
  // An output without a directory is the same in every cell, and could be part of any other name.
  if (output_.prefix.contains('/')) text = replace_all(text, output_.prefix, output_.name);
  for (const auto& [prefix, name] : labels_) text = replace_all(text, prefix, name);
  return text;
}

std::string PortablePaths::text_to_own(std::string text) const {
  for (const auto& [prefix, name] : labels_) text = replace_all(text, name, prefix);
  return replace_all(text, output_.name, output_.prefix);
}

Strings PortablePaths::description() const {
  Strings names;
  const auto describe = [&](const Label& label) {
    // A make rule escapes these characters, so such a prefix would not be found there.
    const bool is_escaped = label.prefix.find_first_of(" \t#$:\\") != std::string::npos;
    names.push_back(label.name + (is_escaped ? label.prefix : ""));
  };
  std::ranges::for_each(labels_, describe);
  describe(output_);
  std::ranges::sort(names);
  return names;
}

}  // namespace wheelmill::compile
