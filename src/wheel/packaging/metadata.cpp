#include "wheel/packaging/metadata.hpp"

#include <algorithm>

#include "wheel/packaging/scanning.hpp"

namespace wheelmill::wheel {
namespace {

// Consumes one header, with its continuation lines and line ending. Returns "" at the blank line that ends
// the headers.
std::string_view take_header(std::string_view& text) {
  if (text.starts_with('\n') || text.starts_with("\r\n")) return {};
  size_t end = 0;
  do {
    end = std::min(text.find('\n', end), text.size() - 1) + 1;
  } while (end < text.size() && (text[end] == ' ' || text[end] == '\t'));
  const auto header = text.substr(0, end);
  text.remove_prefix(header.size());
  return header;
}

bool is_header_called(std::string_view header, std::string_view name) {
  return header.contains(':') &&
         equal_ignoring_case(trim(without_bom(header.substr(0, header.find(':')))), name);
}

Result<std::string> take_csv_field(std::string_view& text) {
  std::string field;
  if (take_prefix(text, "\"")) {
    while (true) {
      const size_t quote = text.find('"');
      if (quote == std::string_view::npos) return fail("a quote is never closed");
      field += text.substr(0, quote);
      text.remove_prefix(quote + 1);
      if (!take_prefix(text, "\"")) break;
      field += '"';
    }
  }
  const auto rest = text.substr(0, text.find_first_of(",\r\n"));
  text.remove_prefix(rest.size());
  return field += rest;
}

}  // namespace

Strings header_values(std::string_view text, std::string_view name) {
  Strings values;
  for (auto header = take_header(text); !header.empty(); header = take_header(text)) {
    if (!is_header_called(header, name)) continue;
    std::string value;
    for (const auto line : split_lines(header.substr(header.find(':') + 1))) {
      value += fmt::format(" {}", trim(line));
    }
    values.emplace_back(trim(value));
  }
  return values;
}

std::string header_value(std::string_view text, std::string_view name) {
  auto values = header_values(text, name);
  return values.empty() ? "" : std::move(values.front());
}

std::string with_header(std::string_view text, std::string_view name, const Strings& values) {
  const std::string_view ending = text.substr(0, text.find('\n')).ends_with('\r') ? "\r\n" : "\n";
  std::string lines;
  for (const auto& value : values) lines += fmt::format("{}: {}{}", name, value, ending);

  std::string result;
  for (auto header = take_header(text); !header.empty(); header = take_header(text)) {
    if (is_header_called(header, name)) {
      result += std::exchange(lines, {});
    } else {
      result += header;
    }
  }
  if (!lines.empty() && !result.empty() && !result.ends_with('\n')) result += ending;
  return (result += lines) += text;
}

Result<std::vector<RecordRow>> parse_record(std::string_view text) {
  std::vector<RecordRow> rows;
  for (text = without_bom(text); !text.empty();) {
    if (take_prefix(text, "\r") || take_prefix(text, "\n")) continue;
    RecordRow row;
    for (auto* field : {&row.path, &row.hash, &row.size}) {
      auto value = take_csv_field(text);
      if (!value) return fail("in row {}, {}", rows.size() + 1, value.error().message);
      *field = *std::move(value);
      if (take_prefix(text, ",") != (field != &row.size)) {
        return fail("row {} does not have three fields", rows.size() + 1);
      }
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

std::string to_text(const RecordRow& row) {
  const bool quoted = row.path.find_first_of(",\"\r\n") != std::string::npos;
  const auto path = quoted ? '"' + replace_all(row.path, "\"", "\"\"") + '"' : row.path;
  return fmt::format("{},{},{}\n", path, row.hash, row.size);
}

}  // namespace wheelmill::wheel
