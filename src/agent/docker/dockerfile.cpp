#include "agent/docker/dockerfile.hpp"

#include <algorithm>
#include <ranges>

namespace wheelmill::agent {
namespace {

using Words = std::vector<std::string_view>;

std::string fill_in_arguments(std::string_view word, const StringMap& arguments) {
  auto text = replace_all(word, "\"", "");
  // A name comes after its prefixes in the map, so this fills in $AB before $A.
  for (const auto& [name, value] : std::views::reverse(arguments))
    text =
        replace_all(replace_all(text, fmt::format("${{{}}}", name), value), fmt::format("${}", name), value);
  return text;
}

// Returns the part of the line that names an image or a stage, or an empty view.
std::string_view image_word(const Words& words) {
  if (equal_ignoring_case(words.front(), "COPY")) {
    const auto from = std::ranges::find_if(words, [](auto word) { return word.starts_with("--from="); });
    return from == words.end() ? "" : from->substr(from->find('=') + 1);
  }
  if (!equal_ignoring_case(words.front(), "FROM")) return {};
  const auto image =
      std::find_if(words.begin() + 1, words.end(), [](auto word) { return !word.starts_with("--"); });
  // A script inside a RUN may have a line such as `from torch import cuda`.
  const bool is_instruction =
      words.end() - image == 1 || (words.end() - image == 3 && equal_ignoring_case(image[1], "AS"));
  return is_instruction ? *image : "";
}

}  // namespace

std::string replace_base_images(std::string_view dockerfile, const StringMap& build_arguments,
                                const std::function<std::string(const std::string&)>& replacement) {
  auto arguments = build_arguments;
  Strings stages;
  Strings lines;
  for (const auto line : split(dockerfile, '\n')) {
    auto& changed = lines.emplace_back(line);
    const auto words = split_words(line);
    if (words.empty()) continue;
    for (const auto word : words) {
      const size_t equals = word.find('=');
      if (equal_ignoring_case(words.front(), "ARG") && equals != std::string_view::npos)
        arguments.emplace(word.substr(0, equals), fill_in_arguments(word.substr(equals + 1), arguments));
    }
    const auto word = image_word(words);
    if (word.empty()) continue;
    const auto name = fill_in_arguments(word, arguments);
    const auto other = std::ranges::count(stages, to_lower(name)) > 0 ? name : replacement(name);
    if (other != name) changed.replace(word.data() - line.data(), word.size(), other);
    if (equal_ignoring_case(words[words.size() - 2], "AS")) stages.push_back(to_lower(words.back()));
  }
  return join(lines, "\n");
}

}  // namespace wheelmill::agent
