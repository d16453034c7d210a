// The list of rules. Each is one file in rules/, one line here and one in rules.cpp.
#pragma once

#include <span>
#include <string_view>

#include "base/error.hpp"

namespace wheelmill::check {

class Subject;

struct Rule {
  std::string_view id;
  std::string_view summary;
  void (*check)(Subject&) = nullptr;  // Null when all its findings come from reading the file.
};

std::span<const Rule> all_rules();
// The error offers the ids, and has no place yet.
Result<> check_rule_id(std::string_view id);

void check_action_input(Subject& subject);
void check_action_metadata(Subject& subject);
void check_constant_condition(Subject& subject);
void check_cuda_arch(Subject& subject);
void check_dead_exclude(Subject& subject);
void check_deprecated_command(Subject& subject);
void check_duplicate_value(Subject& subject);
void check_env_name(Subject& subject);
void check_filter_pattern(Subject& subject);
void check_float_version(Subject& subject);
void check_hardcoded_password(Subject& subject);
void check_implicit_success(Subject& subject);
void check_input_definition(Subject& subject);
void check_job_setting(Subject& subject);
void check_label_mismatch(Subject& subject);
void check_lost_env(Subject& subject);
void check_name_collision(Subject& subject);
void check_no_errexit(Subject& subject);
void check_pyflakes(Subject& subject);
void check_retired_action(Subject& subject);
void check_runner_label(Subject& subject);
void check_schedule(Subject& subject);
void check_script_injection(Subject& subject);
void check_shell_name(Subject& subject);
void check_shellcheck(Subject& subject);
void check_torch_compat(Subject& subject);
void check_type_mismatch(Subject& subject);
void check_unknown_property(Subject& subject);
void check_untested_wheel(Subject& subject);
void check_unused_input(Subject& subject);
void check_wheel_rename(Subject& subject);
void check_workflow_call(Subject& subject);

}  // namespace wheelmill::check
