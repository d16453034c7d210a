#include "app/prepare/actrc.hpp"

#include <algorithm>
#include <cctype>

namespace wheelmill::app {

std::vector<ActOption> parse_actrc(std::string_view text) {
  std::vector<ActOption> options;
  int number = 0;
  for (const auto whole : split_lines(text)) {
    ++number;
    const auto line = trim(whole);
    if (!line.starts_with('-')) continue;
    // The value of a short option may follow without a space, as in -Pa=b.
    const auto name = line.substr(0, line.starts_with("--") ? line.find_first_of("= \t") : 2);
    auto value = line.substr(name.size());
    if (value.starts_with('=')) value.remove_prefix(1);
    options.push_back({number,
                       name == "-P"   ? "--platform"
                       : name == "-s" ? "--secret"
                                      : std::string(name),
                       std::string(trim(value))});
  }
  return options;
}

std::string with_variables(std::string_view text, const StringMap& variables) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  std::string result;
  for (size_t sign = 0; (sign = text.find('$')) != std::string_view::npos;) {
    result += text.substr(0, sign);
    text.remove_prefix(sign + 1);
    const bool braced = text.starts_with('{');
    const auto rest = text.substr(braced ? 1 : 0);
    const auto name = rest.substr(0, std::ranges::find_if_not(rest, is_plain) - rest.begin());
    if (name.empty() || (braced && !rest.substr(name.size()).starts_with('}'))) {
      result += '$';
    } else {
      result += value_or(variables, name);
      text.remove_prefix(name.size() + (braced ? 2 : 0));
    }
  }
  return result += text;
}

}  // namespace wheelmill::app
