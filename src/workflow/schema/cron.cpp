#include "workflow/schema/cron.hpp"

#include <algorithm>
#include <array>

#include "base/suggestions.hpp"
#include "base/text.hpp"

namespace wheelmill::workflow {
namespace {

struct Field {
  std::string_view name;
  int lowest;
  int highest;
  std::string_view words;  // Names that can replace the numbers, starting with the lowest value.
};

constexpr std::array<Field, 5> fields = {{
    {"minute", 0, 59},
    {"hour", 0, 23},
    {"day of the month", 1, 31},
    {"month", 1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"},
    {"day of the week", 0, 6, "sun mon tue wed thu fri sat"},
}};

std::optional<int64_t> value_of(std::string_view text, const Field& field) {
  const auto words = split_words(field.words);
  const auto word = std::ranges::find(words, to_lower(text));
  const auto value = word == words.end() ? parse_integer(text) : field.lowest + (word - words.begin());
  return value && *value >= field.lowest && *value <= field.highest ? value : std::nullopt;
}

// Parses "*", "5" or "1-5", with an optional step such as "/2", and sets the matching bits. Returns false if
// the term is invalid.
bool add_term(std::string_view term, const Field& field, std::bitset<64>& values) {
  const auto parts = split(term, '/');
  const auto step = parts.size() == 2 ? std::min<int64_t>(parse_integer(parts[1]).value_or(0), 64) : 1;
  const auto ends = split(parts[0], '-');
  const auto first = parts[0] == "*" ? field.lowest : value_of(ends.front(), field);
  const bool is_open = parts[0] == "*" || (ends.size() == 1 && parts.size() == 2);
  const auto last = is_open ? field.highest : value_of(ends.back(), field);
  if (parts.size() > 2 || step < 1 || ends.size() > 2 || !first || first > last) return false;
  for (auto value = *first; value <= *last; value += step) values.set(value);
  return true;
}

}  // namespace

Result<Cron> parse_cron(std::string_view text) {
  const auto parts = split_words(text);
  if (parts.size() != fields.size()) {
    return fail("the schedule has {}, but 5 are expected", count_of(parts.size(), "field"))
        .help("write minute, hour, day of the month, month and day of the week, as in '30 5 * * 1-5'");
  }
  std::array<std::bitset<64>, fields.size()> values;
  for (size_t i = 0; i < fields.size(); ++i) {
    const auto& field = fields[i];
    for (const auto term : split(parts[i], ',')) {
      if (add_term(term, field, values[i])) continue;
      return fail("{} is not a valid {} in a schedule", quote(term), field.name)
          .help("use numbers from {} to {}, with * , - and /", field.lowest, field.highest);
    }
  }
  return Cron{values[0], values[1], values[2], values[3], values[4]};
}

}  // namespace wheelmill::workflow
