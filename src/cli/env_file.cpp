#include "cli/env_file.hpp"

#include <algorithm>
#include <cctype>

namespace wheelmill::cli {
namespace {

std::string_view take_line(std::string_view& rest) {
  const auto line = rest.substr(0, rest.find('\n'));
  rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  return line;
}

// `rest` starts at the opening quote, and is left after the closing one.
std::optional<std::string> take_quoted(std::string_view& rest) {
  const char quote = rest.front();
  std::string value;
  for (size_t i = 1; i < rest.size(); ++i) {
    if (rest[i] == quote) {
      rest.remove_prefix(i + 1);
      return value;
    }
    const bool escape = quote == '"' && rest[i] == '\\' && i + 1 < rest.size() &&
                        std::string_view("n\"\\").contains(rest[i + 1]);
    if (escape) ++i;
    value += escape && rest[i] == 'n' ? '\n' : rest[i];
  }
  return std::nullopt;
}

}  // namespace

Result<StringMap> parse_env_file(std::string_view text) {
  const auto clean = replace_all(without_bom(text), "\r\n", "\n");
  StringMap values;
  for (std::string_view rest = clean; !rest.empty();) {
    const auto start = rest;
    const auto mistake = [&](const char* what) {
      const auto line =
          std::ranges::count(std::string_view(clean).substr(0, clean.size() - start.size()), '\n') + 1;
      return fail("{}", what).at({static_cast<int>(line)});
    };
    const auto line = take_line(rest);
    if (trim(line).empty() || trim(line).starts_with('#')) continue;
    const size_t equals = line.find('=');
    auto name = trim(line.substr(0, equals));
    if (name.starts_with("export ")) name = trim(name.substr(7));
    const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
    if (equals == std::string_view::npos || name.empty() || !std::ranges::all_of(name, is_plain)) {
      return mistake("this line is not NAME=VALUE");
    }

    const auto written = trim(line.substr(equals + 1));
    if (!written.starts_with('"') && !written.starts_with('\'')) {
      values[std::string(name)] = trim(written.substr(0, written.find(" #")));
      continue;
    }
    rest = start.substr(written.data() - start.data());
    const auto value = take_quoted(rest);
    if (!value) return mistake("the quote that opens on this line is never closed");
    const auto after = trim(take_line(rest));
    if (!after.empty() && !after.starts_with('#'))
      return mistake("text follows the value that starts on this line");
    values[std::string(name)] = *value;
  }
  return values;
}

}  // namespace wheelmill::cli
