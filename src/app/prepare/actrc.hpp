// act's files of arguments, each line of which is an option and perhaps its value.
#pragma once

#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::app {

struct ActOption {
  int line = 0;
  std::string name;  // "--platform" also for -P, and "--secret" for -s.
  std::string value;

  bool operator==(const ActOption&) const = default;
};

// As in act, a line that starts with no dash is passed over, and quotes are part of the value.
std::vector<ActOption> parse_actrc(std::string_view text);

// `$NAME` and `${NAME}` become the variable's value, or nothing.
std::string with_variables(std::string_view text, const StringMap& variables);

}  // namespace wheelmill::app
