#include "compile/replace_paths.hpp"

namespace wheelmill::compile {

std::string replace_paths(std::string_view messages, const StringMap& replacements) {
  std::string replaced;
  while (!messages.empty()) {
    // The map is sorted, so the last match is the longest.
    const StringMap::value_type* longest = nullptr;
    for (const auto& replacement : replacements) {
      if (!replacement.first.empty() && messages.starts_with(replacement.first)) longest = &replacement;
    }
    replaced += longest != nullptr ? longest->second : messages.substr(0, 1);
    messages.remove_prefix(longest != nullptr ? longest->first.size() : 1);
  }
  return replaced;
}

std::string fill_placeholders(std::string_view text, const StringMap& values) {
  std::string filled;
  for (size_t start = 0; (start = text.find('\0')) != std::string_view::npos;) {
    const size_t end = text.find('\0', start + 1);
    if (end == std::string_view::npos) break;
    filled.append(text.substr(0, start)).append(value_or(values, text.substr(start, end + 1 - start)));
    text.remove_prefix(end + 1);
  }
  return filled.append(text);
}

}  // namespace wheelmill::compile
