// The syntax of a schedule.
#pragma once

#include <bitset>
#include <string_view>

#include "base/error.hpp"

namespace wheelmill::workflow {

// Each field has a bit for every value at which the schedule is due.
struct Cron {
  std::bitset<64> minutes;
  std::bitset<64> hours;
  std::bitset<64> days;
  std::bitset<64> months;
  std::bitset<64> weekdays;
};

// The error names the field at fault, and has no place yet.
Result<Cron> parse_cron(std::string_view text);

}  // namespace wheelmill::workflow
