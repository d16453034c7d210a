// The actions that wheelmill runs itself, in place of their JavaScript.
#pragma once

#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::actions {

class Step;

enum class Support {
  full,
  moot,     // It has nothing to act on here, as a retention time has not.
  refused,  // Only its default is accepted.
};

struct Input {
  std::string_view name;
  std::string_view default_value;
  Support support = Support::full;
  Result<> (*check)(std::string_view value) = nullptr;  // For an input with values that cannot be had.
};

struct Builtin {
  std::string_view name;  // "owner/name", with its path if it has one.
  std::vector<Input> inputs;
  Result<> (*run)(Step&);
  Result<> (*post)(Step&) = nullptr;  // After the job's steps, if they succeeded.
};

// One file each.
Builtin cache();
Builtin cache_restore();
Builtin cache_save();
Builtin checkout();
Builtin download_artifact();
Builtin setup_python();
Builtin upload_artifact();

const std::vector<Builtin>& builtins();
// Null when there is none.
const Builtin* find_builtin(std::string_view name);
const Input* find_input(const Builtin& builtin, std::string_view name);
// An error when the value asks for something that the built-in cannot do.
Result<> check_input(const Builtin& builtin, std::string_view name, std::string_view value);

}  // namespace wheelmill::actions
