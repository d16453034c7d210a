#include "run/step/real_checkout.hpp"

#include "run/step/step_process.hpp"

namespace wheelmill::run {
namespace {

std::string checkout_input(const json::Object& inputs, std::string_view name) {
  const auto* value = inputs.find(name);
  return value == nullptr ? "" : std::string(trim(value->string()));
}

// The spelling is the workflow's, because git compares URLs with case.
std::string checked_out_repository(const StepState& step, const json::Object& inputs) {
  const auto named = checkout_input(inputs, "repository");
  return named.empty() ? step.job.shared.services.remotes.source().repository : named;
}

}  // namespace

bool checks_out_own_repository(const StepState& step, const workflow::Uses& uses,
                               const json::Object& inputs) {
  const auto& shared = step.job.shared;
  const auto action = value_or(shared.options.aliases, to_lower(uses.repository), uses.repository);
  return equal_ignoring_case(action, "actions/checkout") &&
         shared.services.remotes.is_own(checked_out_repository(step, inputs));
}

Result<> run_real_checkout(StepState& step, agent::Execute action, const json::Object& inputs) {
  auto& parameters = step.env["GIT_CONFIG_PARAMETERS"];
  if (!parameters.empty()) parameters += ' ';
  parameters += step.job.actions.forge().redirects().fetch_redirect(checked_out_repository(step, inputs));
  TRY(run_process(step, std::move(action)));

  auto& job = step.job.session.client();
  const auto file =
      join_path(step.job.session.place().resolve(checkout_input(inputs, "path")), ".git/config");
  const auto settings = job.read_file(file);
  if (!settings || settings->contains(forge::local_origin_setting)) return {};
  return job.write_file(file, *settings + std::string(forge::local_origin_setting));
}

}  // namespace wheelmill::run
