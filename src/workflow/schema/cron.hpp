// Parses the cron syntax of `on.schedule`. The result lists every matching value, so that `check` can tell
// how often a schedule runs.
#pragma once

#include <bitset>
#include <string_view>

#include "base/error.hpp"

namespace wheelmill::workflow {

// In each field, bit N is set if the schedule matches the value N.
struct Cron {
  std::bitset<64> minutes;
  std::bitset<64> hours;
  std::bitset<64> days;
  std::bitset<64> months;
  std::bitset<64> weekdays;
};

// An error names the invalid field. The caller must add the position in the file.
Result<Cron> parse_cron(std::string_view text);

}  // namespace wheelmill::workflow
