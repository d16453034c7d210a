// Reads the line markers in a preprocessor's output, which say where each line of the text came from.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace wheelmill::compile {

// A line marker of the preprocessor: # LINE "NAME" FLAGS
struct Marker {
  std::string_view line;
  std::string_view name;
  std::string_view flags;

  bool enters() const { return flags.starts_with(" 1"); }
  bool returns() const { return flags.starts_with(" 2"); }
};

// Returns nothing if the line is not a marker.
std::optional<Marker> parse_marker(std::string_view line);

// Removes the first line from the text, and returns it without its line break.
std::string_view take_line(std::string_view& text);

// Decodes the escape sequences in the contents of a string literal, such as a marker's name.
std::string unescape(std::string_view text);

}  // namespace wheelmill::compile
