// Classifies a script's commands in the ways that do not depend on the cell. A script is traced once for each
// cell, so computing this summary once saves repeating the work.
#pragma once

#include <optional>
#include <vector>

#include "check/script/script.hpp"

namespace wheelmill::check {

struct CommandSummary {
  bool is_test = false;
  bool writes_to_env = false;
  bool builds_wheel = false;
  std::optional<size_t> pip_arguments;
  bool is_other_installer = false;
  bool may_change_python = false;
  bool rebinds_its_arguments = false;
  std::vector<const Argument*> local_versions;  // Arguments that may contain a wheel's local version.
  std::vector<const Argument*> arch_options;
};

struct ScriptSummary {
  std::vector<CommandSummary> commands;
  size_t env_mentions = 0;  // How often the script mentions GITHUB_ENV.
};

ScriptSummary summarize_script(const Script& script);

}  // namespace wheelmill::check
