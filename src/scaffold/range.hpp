// Selects release series of torch, Python or CUDA, from text such as ">=2.7,!=2.9", "3.11,3.12" or "cu128".
//
// This differs from PEP 440, because a cell is built for a whole series: 2.7 stands for every 2.7.x. So
// ">2.7" starts at 2.8, and ">=2.7.1" starts at 2.7.
#pragma once

#include <vector>

#include "base/text.hpp"
#include "wheel/audit/facts.hpp"
#include "wheel/packaging/label.hpp"

namespace wheelmill::scaffold {

struct Range {
  std::vector<wheel::Series> listed;  // If not empty, a version must match one of these.
  Strings specifiers;                 // A version must also meet all of these.

  bool empty() const { return listed.empty() && specifiers.empty(); }
  bool has(wheel::MinorVersion version) const;
};

// Splits the text at commas and spaces. An operator such as ">=" stays with its version.
Strings range_items(std::string_view text);
Result<Range> parse_range(std::string_view text);

}  // namespace wheelmill::scaffold
