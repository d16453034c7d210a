// Validates the ids of jobs and steps. For a step without an id, it generates the same id as GitHub does,
// because a workflow can read that id.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace wheelmill::workflow {

// The ids used in one scope. Ids are case-insensitive.
class Ids {
 public:
  // Fails for an invalid or duplicate id. The caller must add the position in the file to the error.
  Result<> add(std::string_view id);
  bool contains(std::string_view id) const;
  // Returns an unused id. The hint "actions/checkout" gives "__actions_checkout", and then
  // "__actions_checkout_2".
  std::string generate(std::string_view hint);

 private:
  std::set<std::string> taken_;
  std::map<std::string, int> attempts_;
};

}  // namespace wheelmill::workflow
