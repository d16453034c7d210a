#include "check/rules.hpp"

#include <algorithm>
#include <array>

#include "base/suggestions.hpp"

namespace wheelmill::check {

std::span<const Rule> all_rules() {
  static constexpr auto rules = std::to_array<Rule>({
      {"syntax", "The file is not valid YAML"},
      {"schema", "A key or value that GitHub does not accept there"},
      {"expression", "An expression that cannot be parsed, or uses what is not available there"},
      {"needs", "A need that is unknown, repeated or part of a cycle"},
      {"event", "A filter or activity type that the event does not have"},
      {"action-input", "An input that an action lacks, requires or has deprecated", check_action_input},
      {"action-metadata", "An action.yml that is incomplete or names a missing file", check_action_metadata},
      {"constant-condition", "A condition that is always true or always false", check_constant_condition},
      {"deprecated-command", "A workflow command that GitHub has deprecated or disabled",
       check_deprecated_command},
      {"duplicate-value", "A matrix axis that has the same value twice", check_duplicate_value},
      {"env-name", "A name that no environment variable can have", check_env_name},
      {"filter-pattern", "A branch, tag or path pattern that is malformed or can match nothing",
       check_filter_pattern},
      {"hardcoded-password", "A registry password that is written in the file", check_hardcoded_password},
      {"input-definition", "An input whose default or options do not fit it", check_input_definition},
      {"job-setting", "A job without steps, or a limit that makes no sense", check_job_setting},
      {"pyflakes", "What pyflakes finds in a Python script", check_pyflakes},
      {"retired-action", "A version of an action that is no longer supported", check_retired_action},
      {"runner-label", "A label that no runner has", check_runner_label},
      {"schedule", "A schedule that is malformed, too frequent or never due", check_schedule},
      {"script-injection", "Text from outsiders is pasted into a script", check_script_injection},
      {"shell-name", "A shell that the runner does not have", check_shell_name},
      {"shellcheck", "What shellcheck finds in a shell script", check_shellcheck},
      {"silence-comment", "A comment that is meant to silence a rule, and does not"},
      {"type-mismatch", "A value of a type that cannot work where it is used", check_type_mismatch},
      {"unknown-property", "A property that the context does not have", check_unknown_property},
      {"workflow-call", "A call that does not fit the reusable workflow", check_workflow_call},
      {"cuda-arch", "The CUDA toolkit cannot target that architecture", check_cuda_arch},
      {"dead-exclude", "An exclude that matches no cell", check_dead_exclude},
      {"float-version", "An unquoted version that loses its last zero", check_float_version},
      {"implicit-success", "A condition that is meant to hold after a failure, and cannot",
       check_implicit_success},
      {"label-mismatch", "A wheel is labelled with one CUDA and built against the torch of another",
       check_label_mismatch},
      {"lost-env", "A step sets a variable that only a later step could use", check_lost_env},
      {"name-collision", "Two cells upload under the same name", check_name_collision},
      {"no-errexit", "A custom shell lets a script go on after a failed command", check_no_errexit},
      {"torch-compat", "No such torch build for that Python, CUDA or ROCm", check_torch_compat},
      {"untested-wheel", "A wheel is released and never installed or imported", check_untested_wheel},
      {"unused-input", "An input that nothing reads", check_unused_input},
      {"wheel-rename", "A wheel is renamed without its metadata", check_wheel_rename},
  });
  return rules;
}

Result<> check_rule_id(std::string_view id) {
  if (std::ranges::count(all_rules(), id, &Rule::id) > 0) return {};
  Strings ids;
  for (const auto& rule : all_rules()) ids.emplace_back(rule.id);
  std::ranges::sort(ids);
  return fail("there is no rule {}", quote(id)).help("{}", offer_choices(id, ids, "rules"));
}

}  // namespace wheelmill::check
