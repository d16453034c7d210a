// Built-in actions: C++ versions of common actions, which wheelmill runs in place of the real ones. They need
// no download and no Node.js, and they use the local stores and the tools that the machine already has.
//
// To add an action, write one file that defines a function returning an Implementation (see
// artifacts/cache_save.cpp for a short one), and add one entry to workflow/builtin_actions.def.
#pragma once

#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "workflow/builtin_actions.hpp"

namespace wheelmill::actions {

class Step;

// The code of one built-in action.
struct Implementation {
  Result<> (*run)(Step&) = nullptr;
  // Optional. Runs after the job's steps, if they succeeded.
  Result<> (*post)(Step&) = nullptr;
  // Optional. Rejects an input value that the action cannot support, if possible before the run starts.
  Result<> (*check)(std::string_view input, std::string_view value) = nullptr;
  // The code relies on Linux programs and directories. On other systems the real action runs.
  bool needs_linux = false;
  bool also_runs_on_windows = false;

  // `os` is a value of `runner.os`.
  bool runs_on(std::string_view os) const {
    return !needs_linux || os == "Linux" || (also_runs_on_windows && os == "Windows");
  }
};

struct Builtin : Implementation {
  std::string_view name;  // "owner/name", followed by a path if the action has one.

  // The action's inputs and outputs.
  const workflow::BuiltinAction& declared() const { return *workflow::find_builtin_action(name); }
};

const std::vector<Builtin>& builtins();
// Returns null if no built-in action has this name. Case is ignored.
const Builtin* find_builtin(std::string_view name);
// Returns an error if the value asks for something that the built-in action cannot do.
Result<> check_input(const Builtin& builtin, std::string_view name, std::string_view value);

}  // namespace wheelmill::actions
