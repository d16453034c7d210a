#include "check/rules.hpp"

#include <algorithm>
#include <array>

#include "base/suggestions.hpp"

namespace wheelmill::check {

// Declares a rule's function where the list uses it, so that no header has to list the rules again.
#define CHECKED_BY(function) \
  [](Subject& subject) {     \
    void function(Subject&); \
    function(subject);       \
  }

std::span<const Rule> all_rules() {
  static constexpr auto rules = std::to_array<Rule>({
      {"syntax", "The file is not valid YAML"},
      {"schema", "A key or value that GitHub does not accept at this place"},
      {"expression",
       "An expression that has a syntax error, or uses a context or function that is not available"},
      {"needs", "An entry of `needs` that is unknown, duplicated or part of a cycle"},
      {"event", "A filter or activity type that the event does not have"},
      {"action-bug", "A version of an action with a known bug that affects this job",
       CHECKED_BY(check_action_bug)},
      {"action-input", "An action input that is unknown, missing or deprecated",
       CHECKED_BY(check_action_input)},
      {"action-metadata", "An action.yml that is incomplete or names a missing file",
       CHECKED_BY(check_action_metadata)},
      {"constant-condition", "A condition that is always true or always false",
       CHECKED_BY(check_constant_condition)},
      {"deprecated-command", "A workflow command that GitHub has deprecated or disabled",
       CHECKED_BY(check_deprecated_command)},
      {"duplicate-value", "A matrix axis that has the same value twice", CHECKED_BY(check_duplicate_value)},
      {"env-name", "An invalid environment variable name", CHECKED_BY(check_env_name)},
      {"filter-pattern", "A branch, tag or path pattern that is invalid or can never match",
       CHECKED_BY(check_filter_pattern)},
      {"hardcoded-password", "A registry password that is written in the file",
       CHECKED_BY(check_hardcoded_password)},
      {"input-definition", "An input with an invalid default or invalid options",
       CHECKED_BY(check_input_definition)},
      {"job-setting", "A job without steps, or an invalid limit", CHECKED_BY(check_job_setting)},
      {"pyflakes", "A problem that pyflakes finds in a Python script", CHECKED_BY(check_pyflakes)},
      {"retired-action", "A version of an action that is no longer supported",
       CHECKED_BY(check_retired_action)},
      {"runner-label", "A runner label that is unknown or retired", CHECKED_BY(check_runner_label)},
      {"schedule", "A schedule that is invalid, runs too often or never runs", CHECKED_BY(check_schedule)},
      {"script-injection", "Untrusted text is inserted into a script", CHECKED_BY(check_script_injection)},
      {"shell-name", "A shell that the runner does not have", CHECKED_BY(check_shell_name)},
      {"shellcheck", "A problem that shellcheck finds in a shell script", CHECKED_BY(check_shellcheck)},
      {"silence-comment", "An invalid `wheelmill: ignore` comment"},
      {"type-mismatch", "A value of the wrong type", CHECKED_BY(check_type_mismatch)},
      {"unknown-property", "A property that the context does not have", CHECKED_BY(check_unknown_property)},
      {"workflow-call", "A call that does not match the reusable workflow", CHECKED_BY(check_workflow_call)},
      {"cuda-arch", "The CUDA toolkit does not support a requested GPU architecture",
       CHECKED_BY(check_cuda_arch)},
      {"dead-exclude", "An exclude that matches no cell", CHECKED_BY(check_dead_exclude)},
      {"float-version", "An unquoted version that loses its last zero", CHECKED_BY(check_float_version)},
      {"implicit-success", "A condition that expects a failed job, but has no status function",
       CHECKED_BY(check_implicit_success)},
      {"label-mismatch", "A wheel's local version and its torch name different CUDA or ROCm versions",
       CHECKED_BY(check_label_mismatch)},
      {"lost-env", "A variable is set for a later step, but is lost when its step ends",
       CHECKED_BY(check_lost_env)},
      {"name-collision", "Two cells upload under the same name", CHECKED_BY(check_name_collision)},
      {"no-errexit", "A custom shell lets a script continue after a command fails",
       CHECKED_BY(check_no_errexit)},
      {"torch-compat", "The torch version has no build for the Python, CUDA or ROCm version",
       CHECKED_BY(check_torch_compat)},
      {"unshared-kernels", "Cells on GitHub's runners compile the same CUDA kernels, and could split them",
       CHECKED_BY(check_unshared_kernels)},
      {"untested-wheel", "A wheel is released but never installed or imported",
       CHECKED_BY(check_untested_wheel)},
      {"unused-input", "An input that nothing reads", CHECKED_BY(check_unused_input)},
      {"wheel-rename", "A wheel is renamed, but its metadata is not updated", CHECKED_BY(check_wheel_rename)},
  });
  return rules;
}

#undef CHECKED_BY

Result<> check_rule_id(std::string_view id) {
  if (std::ranges::count(all_rules(), id, &Rule::id) > 0) return {};
  Strings ids;
  for (const auto& rule : all_rules()) ids.emplace_back(rule.id);
  std::ranges::sort(ids);
  return fail("there is no rule {}", quote(id)).help("{}", offer_choices(id, ids, "rules"));
}

}  // namespace wheelmill::check
