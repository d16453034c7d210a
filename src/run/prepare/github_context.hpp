// The `github` context and the event's payload, made from the local source as GitHub would make them.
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
  std::string base_branch;  // Of a pull request.
  std::string base_commit;  // Empty when that is the source's parent.
  std::string actor;
  std::string run_id;
  std::string token;
  json::Value inputs;
  json::Value given_payload;  // Its members replace those of the payload made here.
  int attempt = 1;
};

// What the whole run shares. Jobs and steps add their own members.
json::Object github_context(const TriggerContext& occasion);

// The contexts as a job sees them: the API's addresses, and those that came from the event or from other
// jobs, lead to its own `hub`.
json::Object contexts_for_hub(json::Object contexts, const std::string& hub);

// The GITHUB_ variables that stand for members of the context.
void add_github_variables(const json::Object& github, StringMap& environment);

}  // namespace wheelmill::run
