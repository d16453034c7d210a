// Parses act's .actrc files, so that users of act can keep their configuration. Each line holds one option,
// with or without a value.
#pragma once

#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::app {

struct ActOption {
  int line = 0;
  std::string name;  // -P becomes "--platform", and -s becomes "--secret".
  std::string value;

  bool operator==(const ActOption&) const = default;
};

// As in act, a line that does not start with a dash is ignored, and quotes are part of the value.
std::vector<ActOption> parse_actrc(std::string_view text);

// Replaces `$NAME` and `${NAME}` by the variable's value. An unknown variable becomes empty.
std::string with_variables(std::string_view text, const StringMap& variables);

}  // namespace wheelmill::app
