#include "check/output/silence.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "check/rules.hpp"
#include "workflow/yaml/source.hpp"

namespace wheelmill::check {
namespace {

constexpr std::string_view silence_marker = "wheelmill:";

bool is_blank_or_comment(std::string_view line) {
  line = trim(line);
  return line.empty() || line.starts_with('#');
}

// For each line, returns the index just past the end of the block that the line starts. A YAML list belongs
// to its key even when both have the same indentation.
std::vector<size_t> ends_of_blocks(const std::vector<std::string_view>& lines) {
  std::vector<size_t> ends(lines.size(), lines.size());
  std::vector<std::pair<size_t, size_t>> open;  // The depth and index of each line whose block has not ended.
  for (size_t i = 0; i < lines.size(); ++i) {
    if (is_blank_or_comment(lines[i])) continue;
    const size_t depth = 2 * lines[i].find_first_not_of(' ') + (trim(lines[i]).starts_with('-') ? 1 : 0);
    for (; !open.empty() && open.back().first >= depth; open.pop_back()) ends[open.back().second] = i;
    open.emplace_back(depth, i);
  }
  for (size_t i = lines.size(); i-- > 1;) {
    if (is_blank_or_comment(lines[i - 1])) ends[i - 1] = ends[i];
  }
  return ends;
}

// Returns the text after "wheelmill:" if the line has a comment that looks like an attempt to silence a rule.
std::optional<std::string_view> directive_in(std::string_view line) {
  const size_t at = line.rfind(silence_marker);
  if (at == std::string_view::npos || !trim(line.substr(0, at)).ends_with('#')) return std::nullopt;
  const auto rest = trim(line.substr(at + silence_marker.size()));
  return rest.starts_with("ignore") || rest.starts_with("disable") ? std::optional(rest) : std::nullopt;
}

}  // namespace

void apply_silence_comments(std::string_view text, std::vector<Finding>& findings) {
  if (!text.contains(silence_marker)) return;
  const auto lines = split_lines(text);
  const auto ends = ends_of_blocks(lines);
  // Maps a rule to its silenced line ranges, each as first line and end line (exclusive). Each end is later
  // raised to the largest end so far, so that one lookup is enough for a finding.
  std::map<std::string_view, std::map<size_t, size_t>> silenced;
  for (size_t i = 0; i < lines.size(); ++i) {
    const auto directive = directive_in(lines[i]);
    if (!directive) continue;
    const auto report_invalid = [&](const Error& error) {
      workflow::Cursor cursor{lines[i], static_cast<int>(i) + 1};
      cursor.skip_bytes(directive->data() - lines[i].data());
      findings.push_back({"silence-comment", Severity::warning, cursor.span(), error.message, error.help});
    };
    const size_t open = directive->find('[');
    const size_t close = directive->find(']', open);
    const auto verb = trim(directive->substr(0, open));
    if (close == std::string_view::npos || (verb != "ignore" && verb != "ignore-file")) {
      report_invalid({"this comment does not silence any rule", "write ignore[RULE] or ignore-file[RULE]"});
      continue;
    }
    for (const auto part : split(directive->substr(open + 1, close - open - 1), ',')) {
      if (const auto known = check_rule_id(trim(part)); !known) report_invalid(known.error());
      auto& end = silenced[trim(part)][verb == "ignore" ? i + 1 : 0];
      end = verb == "ignore" ? ends[i] + 1 : std::string_view::npos;
    }
  }
  for (auto& [rule, stretches] : silenced) {
    size_t furthest = 0;
    for (auto& [first, end] : stretches) furthest = end = std::max(furthest, end);
  }
  std::erase_if(findings, [&](const Finding& finding) {
    const auto& stretches = silenced[finding.rule];
    const auto line = static_cast<size_t>(finding.span.line);
    const auto after = stretches.upper_bound(line);
    return after != stretches.begin() && line < std::prev(after)->second;
  });
}

}  // namespace wheelmill::check
