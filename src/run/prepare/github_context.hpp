// Builds the `github` context. No real event starts a local run, so the values are derived from the local
// repository, in the form that GitHub would give them.
#pragma once

#include <string>

#include "json/value.hpp"
#include "plan/event.hpp"
#include "store/source/source.hpp"

namespace wheelmill::run {

struct TriggerContext {
  const workflow::Workflow& workflow;
  const store::Source& source;
  plan::Event event;
  std::string base_branch;  // The target branch of a pull request.
  std::string base_commit;  // If empty, the parent of the source's commit is used.
  std::string actor;
  std::string run_id;
  std::string token;
  json::Value inputs;
  json::Value given_payload;  // The user's payload. Its members override those of the generated payload.
  int attempt = 1;
};

// Returns the members that the whole run shares. Jobs and steps add their own.
json::Object github_context(const TriggerContext& trigger);

// Returns the contexts as one job sees them. The API URLs point to `forge_url`, which is the URL of that
// job's own forge. So do the forge URLs that came from the event or from other jobs.
json::Object contexts_for_job(json::Object contexts, const std::string& forge_url);

// Adds the GITHUB_* environment variables that mirror members of the context.
void add_github_variables(const json::Object& github, StringMap& environment);

}  // namespace wheelmill::run
