#include "remote/policy.hpp"

#include <algorithm>
#include <array>

#include "compile/storage/scoped_storage.hpp"
#include "remote/stores/store.hpp"

namespace wheelmill::remote {
namespace {

constexpr std::string_view shared_scope = "shared";

// Only someone with write access to the repository can cause these events.
constexpr auto trusted_events = std::to_array<std::string_view>(
    {"", "create", "delete", "merge_group", "push", "release", "repository_dispatch", "schedule",
     "workflow_call", "workflow_dispatch"});

bool is_release(const Trigger& trigger) {
  return trigger.event == "release" || trigger.ref.starts_with("refs/tags/");
}

bool is_untrusted(const Trigger& trigger) {
  return trigger.ref.starts_with("refs/pull/") || std::ranges::count(trusted_events, trigger.event) == 0;
}

Result<> check_mode(const std::string& mode) {
  if (mode.empty() || mode == "read" || mode == "write" || mode == "write-only") return {};
  return fail("invalid mode \"{}\" for the remote store: expected read, write or write-only", mode);
}

}  // namespace

Result<Choice> choose(const Choice& flags, const StringMap& variables, const Choice& configured) {
  const auto pick = [&](std::string Choice::* field, std::string_view variable) {
    const std::string from_variable(trim(value_or(variables, variable)));
    return !(flags.*field).empty()  ? flags.*field
           : !from_variable.empty() ? from_variable
                                    : configured.*field;
  };
  Choice choice{pick(&Choice::url, "WHEELMILL_REMOTE"), pick(&Choice::scope, "WHEELMILL_REMOTE_SCOPE"),
                pick(&Choice::mode, "WHEELMILL_REMOTE_MODE")};
  if (choice.url == "none") choice.url.clear();
  if (!choice.url.empty()) TRY(check_store_url(choice.url));
  TRY(check_mode(choice.mode));
  return choice;
}

Trigger trigger_in(const StringMap& variables) {
  const auto run = value_or(variables, "GITHUB_RUN_ID");
  return {value_or(variables, "GITHUB_EVENT_NAME"), value_or(variables, "GITHUB_REF"),
          value_or(variables, "ACTIONS_CACHE_MODE"),
          run.empty() ? "" : run + "/" + value_or(variables, "GITHUB_RUN_ATTEMPT")};
}

Rights Rights::limited_by(std::string_view mode) const {
  return {may_read && mode != "none" && mode != "write-only", may_write && mode != "none" && mode != "read"};
}

Policy policy_for(const Choice& choice, const Trigger& trigger) {
  Policy policy{.scope = choice.scope, .attempt = trigger.attempt};
  if (policy.scope.empty() && is_release(trigger))
    policy.scope = trigger.ref.empty() ? "release" : trigger.ref;
  if (policy.scope == shared_scope) policy.scope.clear();
  if (choice.url.empty()) {
    if (!policy.scope.empty()) policy.local_scope = compile::scope_without_downloads;
    return policy;
  }

  if (!policy.scope.empty()) policy.local_scope = fmt::format("{}{}", compile::private_scope, policy.scope);
  if (is_untrusted(trigger)) {
    policy.local_scope = policy.scope.empty() ? fmt::format("{}{}", compile::untrusted_scope, trigger.ref)
                                              : fmt::format("{} for {}", policy.local_scope, trigger.ref);
  }

  const auto limit = [&](const std::string& mode, std::string reason) {
    policy.rights = policy.rights.limited_by(mode);
    if (!mode.empty() && mode != "write") policy.limit_reason = std::move(reason);
  };
  // GitHub keeps what a pull request writes in a scope of that pull request.
  const bool is_confined = choice.url == github_store_url && trigger.ref.starts_with("refs/pull/");
  if (choice.mode.empty() && is_untrusted(trigger) && !is_confined)
    limit("read",
          fmt::format("the run is for the event {}", trigger.event.empty() ? "pull_request" : trigger.event));
  limit(choice.mode, fmt::format("its mode is {}", choice.mode));
  limit(trigger.cache_mode, fmt::format("the job's cache-mode is {}", trigger.cache_mode));
  return policy;
}

}  // namespace wheelmill::remote
