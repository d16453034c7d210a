// A choice among the release series of torch, Python or CUDA: ">=2.7,!=2.9", "3.11,3.12" or "cu128".
//
// A cell is built for a whole series, so 2.7 stands for every 2.7.x: ">2.7" starts at 2.8, and ">=2.7.1"
// at 2.7.
#pragma once

#include <vector>

#include "base/text.hpp"
#include "wheel/audit/facts.hpp"
#include "wheel/packaging/label.hpp"

namespace wheelmill::scaffold {

struct Range {
  std::vector<wheel::Series> listed;  // Any of these, if there are some.
  Strings specifiers;                 // And all of these.

  bool empty() const { return listed.empty() && specifiers.empty(); }
  bool has(wheel::MinorVersion version) const;
};

// The parts between commas and spaces. A sign stays with its version.
Strings range_items(std::string_view text);
Result<Range> parse_range(std::string_view text);

}  // namespace wheelmill::scaffold
