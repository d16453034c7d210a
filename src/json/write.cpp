#include <cmath>

#include "base/unicode.hpp"
#include "json/json.hpp"

namespace wheelmill::json {
namespace {

void write_string(std::string& out, std::string_view text) {
  out += '"';
  while (!text.empty()) {
    const char32_t character = take_character(text).value_or(replacement_character);
    switch (character) {
      case '"': out += "\\\""; break;
      case '\\': out += "\\\\"; break;
      case '\b': out += "\\b"; break;
      case '\f': out += "\\f"; break;
      case '\n': out += "\\n"; break;
      case '\r': out += "\\r"; break;
      case '\t': out += "\\t"; break;
      default:
        // JSON allows Unicode's other line breaks as they are, but GitHub escapes them.
        if (character < 0x20 || character == 0x85 || character == 0x2028 || character == 0x2029) {
          out += fmt::format("\\u{:04x}", static_cast<unsigned>(character));
        } else {
          append_character(out, character);
        }
    }
  }
  out += '"';
}

void write_value(std::string& out, const Value& value, JsonStyle style, size_t depth) {
  if (value.is(Kind::string)) return write_string(out, value.string());
  if (value.is_primitive()) {
    out += value.is(Kind::null) || !std::isfinite(value.number()) ? "null" : to_text(value);
    return;
  }

  bool has_items = false;
  const auto break_line = [&](size_t level) {
    if (style == JsonStyle::pretty) out.append("\n").append(2 * level, ' ');
  };
  const auto start_item = [&] {
    if (std::exchange(has_items, true)) out += ',';
    break_line(depth + 1);
  };
  out += value.is(Kind::array) ? '[' : '{';
  for (const auto& item : value.array()) {
    start_item();
    write_value(out, item, style, depth + 1);
  }
  for (const auto& [key, member] : value.object()) {
    start_item();
    write_string(out, key);
    out += style == JsonStyle::pretty ? ": " : ":";
    write_value(out, member, style, depth + 1);
  }
  if (has_items) break_line(depth);
  out += value.is(Kind::array) ? ']' : '}';
}

}  // namespace

std::string to_json(const Value& value, JsonStyle style) {
  std::string out;
  write_value(out, value, style, 0);
  return out;
}

}  // namespace wheelmill::json
