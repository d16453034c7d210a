#include "workflow/yaml/pasted.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace wheelmill::workflow {
namespace {

std::optional<Error> find_table(const std::vector<std::string_view>& lines) {
  const auto is_row = [](std::string_view line) {
    return line.starts_with("| ") && trim(line).ends_with('|');
  };
  if (std::cmp_less_equal(2 * std::ranges::count_if(lines, is_row), lines.size())) return std::nullopt;
  const auto first = std::ranges::find_if(lines, is_row) - lines.begin();
  return fail("this is a table copied from a web page, and the YAML in it has lost its indentation")
      .at({.line = static_cast<int>(first) + 1, .column = 1, .length = 1})
      .help("download the file with GitHub's \"Raw\" button, or copy it from a clone of the repository")
      .error();
}

std::optional<Failure> explain_line(std::string_view line) {
  if (line.starts_with("```"))
    return fail("this line is a Markdown fence, not YAML").help("remove the opening and closing ``` lines");
  // `start` covers the indentation, the key, the colon and anything up to the next normal space.
  const auto start = line.substr(0, line.find(' ', line.find_first_not_of(' ')));
  if (!start.contains(":\u00A0") && !trim(start).starts_with("\u00A0")) return std::nullopt;
  return fail("this line has a no-break space where YAML needs a normal space")
      .help("replace each U+00A0 with a space");
}

}  // namespace

std::optional<std::string_view> find_title(std::string_view text) {
  for (const auto line : split_lines(text)) {
    const auto content = trim(line);
    if (content.empty() || content.starts_with('#')) continue;
    const bool is_yaml = content.contains(": ") || content.contains(":\u00A0") || content.ends_with(':') ||
                         std::string_view("-%[{").contains(content.front());
    return is_yaml ? std::nullopt : std::optional(line);
  }
  return std::nullopt;
}

std::optional<Error> explain_paste(std::string_view text) {
  const auto lines = split_lines(text);
  if (auto table = find_table(lines)) return table;
  for (size_t i = 0; i < lines.size(); ++i) {
    if (auto failure = explain_line(lines[i])) {
      return std::move(*failure).at({.line = static_cast<int>(i) + 1, .column = 1, .length = 1}).error();
    }
  }
  return std::nullopt;
}

}  // namespace wheelmill::workflow
