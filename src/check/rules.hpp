// The list of the rules of `check`. The list is explicit, because the linker drops self-registering files
// from a static library.
//
// To add a rule, define `void check_NAME(Subject&)` in rules/NAME.cpp and add one entry in rules.cpp.
#pragma once

#include <span>
#include <string_view>

#include "base/error.hpp"

namespace wheelmill::check {

class Subject;

struct Rule {
  std::string_view id;
  std::string_view summary;
  // Null if all the rule's findings come from other code, such as the loader.
  void (*check)(Subject&) = nullptr;
};

std::span<const Rule> all_rules();
// Fails for an unknown id, and lists the valid ids. The caller must add any position to the error.
Result<> check_rule_id(std::string_view id);

}  // namespace wheelmill::check
