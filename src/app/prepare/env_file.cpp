#include "app/prepare/env_file.hpp"

#include <algorithm>
#include <cctype>

#include "base/files.hpp"
#include "charset/charset.hpp"
#include "workflow/yaml/yaml.hpp"

namespace wheelmill::app {
namespace {

// Without a limit, references to earlier values could double the size with each line.
constexpr size_t most_expanded_bytes = size_t{16} << 20;

std::string_view take_line(std::string_view& rest) {
  const auto line = rest.substr(0, rest.find('\n'));
  rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  return line;
}

// `rest` must start at the opening quote, and is moved past the closing quote. In act's dialect, `\$` is kept
// for `with_earlier_values`.
std::optional<std::string> take_quoted(std::string_view& rest, EnvDialect dialect) {
  const char quote = rest.front();
  std::string value;
  for (size_t i = 1; i < rest.size(); ++i) {
    if (rest[i] == quote) {
      rest.remove_prefix(i + 1);
      return value;
    }
    const bool escape =
        quote == '"' && rest[i] == '\\' && i + 1 < rest.size() &&
        (dialect == EnvDialect::act ? rest[i + 1] != '$' : std::string_view("n\"\\").contains(rest[i + 1]));
    if (escape) ++i;
    value += escape && rest[i] == 'n' ? '\n' : escape && rest[i] == 'r' ? '\r' : rest[i];
  }
  return std::nullopt;
}

// Replaces each `$NAME` by its value. Returns nullopt if the values need more than `bytes_left`.
std::optional<std::string> with_earlier_values(std::string_view text, const StringMap& values,
                                               size_t& bytes_left) {
  std::string result;
  while (!text.empty()) {
    const auto rest = text.substr(text.starts_with("${") ? 2 : 1);
    const auto name = text.starts_with('$')
                          ? rest.substr(0, rest.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"))
                          : "";
    if (name.empty()) {
      if (text.starts_with("\\$")) text.remove_prefix(1);
      result += text.front();
      text.remove_prefix(1);
      continue;
    }
    const auto value = value_or(values, name);
    if (value.size() > bytes_left) return std::nullopt;
    bytes_left -= value.size();
    result += value;
    text = rest.substr(name.size() + (rest.substr(name.size()).starts_with('}') ? 1 : 0));
  }
  return result;
}

std::optional<StringMap> parse_yaml_values(std::string_view text) {
  const auto root = workflow::parse_yaml(text);
  if (!root || !*root || (*root)->kind != workflow::YamlKind::mapping) return std::nullopt;
  const auto& nodes = (*root)->children;
  StringMap values;
  for (size_t i = 0; i + 1 < nodes.size(); i += 2) {
    if (nodes[i + 1]->kind != workflow::YamlKind::scalar || nodes[i]->text.contains('=')) return std::nullopt;
    values[nodes[i]->text] = nodes[i + 1]->value.is(json::Kind::null) ? "" : nodes[i + 1]->text;
  }
  return values;
}

}  // namespace

Result<StringMap> parse_env_file(std::string_view text, EnvDialect dialect) {
  const auto clean = replace_all(without_bom(text), "\r\n", "\n");
  StringMap values;
  size_t bytes_left = most_expanded_bytes;
  for (std::string_view rest = clean; !rest.empty();) {
    const auto start = rest;
    const auto mistake = [&](const char* what) {
      const auto line =
          std::ranges::count(std::string_view(clean).substr(0, clean.size() - start.size()), '\n') + 1;
      return fail("{}", what).at({static_cast<int>(line)});
    };
    const auto line = take_line(rest);
    if (trim(line).empty() || trim(line).starts_with('#')) continue;
    const size_t equals = std::min(line.find('='), line.find(dialect == EnvDialect::act ? ":" : ": "));
    auto name = trim(line.substr(0, equals));
    if (name.starts_with("export ") || name.starts_with("export\t")) name = trim(name.substr(7));
    const auto is_plain = [](unsigned char c) {
      return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.';
    };
    if (equals == std::string_view::npos || name.empty() || !std::ranges::all_of(name, is_plain)) {
      return mistake("this line is not NAME=VALUE");
    }

    const auto written = trim(line.substr(equals + 1));
    std::optional<std::string> value(
        trim(written.substr(0, std::min(written.find(" #"), written.find("\t#")))));
    if (written.starts_with('"') || written.starts_with('\'')) {
      rest = start.substr(written.data() - start.data());
      value = take_quoted(rest, dialect);
      if (!value) return mistake("the quote that opens on this line is never closed");
      const auto after = trim(take_line(rest));
      if (!after.empty() && !after.starts_with('#'))
        return mistake("unexpected text after the quoted value that starts on this line");
    }
    if (dialect == EnvDialect::act && !written.starts_with('\''))
      value = with_earlier_values(*value, values, bytes_left);
    if (!value) return mistake("the values that this line refers to are too long");
    values[std::string(name)] = *value;
  }
  return values;
}

Result<StringMap> read_env_file(const std::string& file, EnvDialect dialect) {
  const auto text = TRY(read_text_file(file));
  const bool is_yaml = has_yaml_extension(file);
  if (auto values = is_yaml ? parse_yaml_values(text) : std::nullopt) return *std::move(values);
  auto values = parse_env_file(text, dialect);
  if (values && is_yaml && !values->empty() && !text.contains('='))
    values = fail("expected a YAML mapping of names to strings");
  if (!values) values.error().file = file;
  return values;
}

Result<std::string> read_text_file(const std::string& file) {
  auto bytes = TRY(read_file(file));
  // A secret may be long, and need not be UTF-8.
  if (charset::marked_encoding(bytes) == charset::Encoding::utf8)
    return replace_all(without_bom(bytes), bytes.contains('\n') ? "\r\n" : "\r", "\n");
  auto text = workflow::decode_source(bytes);
  if (!text) text.error().file = file;
  return text;
}

}  // namespace wheelmill::app
