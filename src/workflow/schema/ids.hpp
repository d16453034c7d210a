// The ids of jobs and steps: which are valid, and what GitHub makes up for a step without one.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace wheelmill::workflow {

// The ids in one scope, where case does not count.
class Ids {
 public:
  // The error has no place yet.
  Result<> add(std::string_view id);
  bool contains(std::string_view id) const;
  // "__actions_checkout" for "actions/checkout", then "__actions_checkout_2".
  std::string generate(std::string_view hint);

 private:
  std::set<std::string> taken_;
  std::map<std::string, int> attempts_;
};

}  // namespace wheelmill::workflow
