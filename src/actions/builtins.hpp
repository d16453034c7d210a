// The actions that wheelmill runs itself, in place of their JavaScript.
#pragma once

#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "workflow/builtin_actions.hpp"

namespace wheelmill::actions {

class Step;

struct Builtin {
  std::string_view name;  // As in workflow/builtin_actions.cpp, which lists its inputs.
  Result<> (*run)(Step&);
  Result<> (*post)(Step&) = nullptr;  // After the job's steps, if they succeeded.
  // For an action with values that cannot be had.
  Result<> (*check)(std::string_view input, std::string_view value) = nullptr;
  bool needs_linux = false;  // For its programs and directories.

  const workflow::BuiltinAction& declared() const { return *workflow::find_builtin_action(name); }
};

// One file each.
Builtin cache();
Builtin cache_restore();
Builtin cache_save();
Builtin checkout();
Builtin create_release();
Builtin cuda_toolkit();
Builtin download_artifact();
Builtin get_release();
Builtin gh_release();
Builtin junit_report();
Builtin pypi_publish();
Builtin retry();
Builtin setup_miniconda();
Builtin setup_python();
Builtin upload_artifact();
Builtin upload_release_action();
Builtin upload_release_asset();

const std::vector<Builtin>& builtins();
// Null when there is none.
const Builtin* find_builtin(std::string_view name);
// An error when the value asks for something that the built-in cannot do.
Result<> check_input(const Builtin& builtin, std::string_view name, std::string_view value);

}  // namespace wheelmill::actions
