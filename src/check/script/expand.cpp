#include "check/script/expand.hpp"

#include "check/cells/versions.hpp"
#include "check/script/script.hpp"

namespace wheelmill::check {
namespace {

constexpr size_t max_expansion_length = 4096;
constexpr int max_substitution_depth = 3;

bool is_special(char character) {
  return character == '$' || character == '`' || character == expression_mark || character == plain_dollar;
}

struct Expander {
  const workflow::Template& script;
  const Knowledge& knowledge;

  std::string all(std::string_view text, int depth) const {
    if (depth > max_substitution_depth || text.size() > max_expansion_length) return {unknown_part};
    std::string result;
    while (!text.empty()) {
      const auto plain = text.substr(0, std::ranges::find_if(text, is_special) - text.begin());
      if (!plain.empty()) {
        result += plain;
        text.remove_prefix(plain.size());
      } else if (text[0] == expression_mark) {
        result += take_expression(text);
      } else if (text.starts_with("$(") || text.starts_with('`')) {
        const size_t end =
            text[0] == '$' ? past_brackets(text, 1) : std::min(text.find('`', 1), text.size() - 1) + 1;
        result += derive_version(all(text.substr(1, end - 1 - (text[0] == '`' && end > 1)), depth + 1));
        text.remove_prefix(end);
      } else if (text.starts_with("${")) {
        const size_t end = past_brackets(text, 1);
        result += braced(text.substr(2, std::max<size_t>(end, 3) - 3));
        text.remove_prefix(end);
      } else if (text[0] == '$' && !name_at(text.substr(1)).empty()) {
        text.remove_prefix(1);
        result += take_variable(text);
      } else {
        result += text[0] == plain_dollar ? '$' : text[0];
        text.remove_prefix(1);
      }
      if (result.size() > max_expansion_length) return {unknown_part};
    }
    return result;
  }

  std::string take_expression(std::string_view& text) const {
    const auto digits = digits_at(text.substr(1));
    text.remove_prefix(std::min(text.find_first_not_of(expression_padding, 1 + digits.size()), text.size()));
    const auto index = static_cast<size_t>(parse_integer(digits).value_or(-1));
    if (index >= script.expressions.size()) return {unknown_part};
    return known_text(script.expressions[index], knowledge);
  }

  std::string take_variable(std::string_view& text) const {
    if (equal_ignoring_case(text.substr(0, 4), "env:")) text.remove_prefix(4);
    const auto name = name_at(text);
    text.remove_prefix(name.size());
    const auto* value = known_variable(name, knowledge);
    return value ? *value : std::string{unknown_part};
  }

  // Expands the text inside `${ }`.
  std::string braced(std::string_view text) const {
    auto value = take_variable(text);
    if (text.empty() || (text.starts_with(":-") && !value.empty())) return value;
    if (value.contains(derived_start) || value.contains('$'))
      return derive_version(value + " " + std::string(text));
    if (text == "//./" || text == "//.") return replace_all(value, ".", "");
    if (text == "%.*") return value.substr(0, value.contains(unknown_part) ? value.size() : value.rfind('.'));
    return derive_version(value + " " + std::string(text));
  }
};

}  // namespace

std::string expand(std::string_view text, const workflow::Template& script, const Knowledge& knowledge) {
  return Expander{script, knowledge}.all(text, 0);
}

std::string derive_version(std::string_view text) {
  const bool decides =
      mentions(text, "if") || mentions(text, "case") || contains_any(text, "&& || python $(");
  if (decides || text.contains(unknown_part) || text.contains("${{") ||
      !contains_any(text, "echo printf <<< / % # .Re .re .Sub .Split .split .Trim -replace")) {
    return {unknown_part};
  }
  std::optional<MinorVersion> only;
  for (size_t at = 0; at < text.size(); ++at) {
    if (!is_digit(text[at]) || (at > 0 && (is_digit(text[at - 1]) || text[at - 1] == '.'))) continue;
    const auto version = wheel::parse_minor_version(text.substr(at));
    if (version && only && version != only) return {unknown_part};
    if (version) only = version;
  }
  if (!only) return {unknown_part};
  const bool takes_major = contains_any(text, "%%.* $1' $1} -f1) [0]") || text.contains("-f 1)");
  const bool takes_minor = contains_any(text, "$2 [1]");
  return derived_start + (takes_major && !takes_minor ? std::to_string(only->first) : only->text()) +
         derived_end;
}

}  // namespace wheelmill::check
