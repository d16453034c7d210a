// Generates `github.event`, the payload of the event that starts a run. A real payload is very large, so this
// one has only the members that workflows commonly read. The values come from the local repository.
#pragma once

#include "run/prepare/github_context.hpp"

namespace wheelmill::run {

json::Value make_payload(const TriggerContext& trigger);

// Returns `github.ref`. For a pull request, this differs from the ref of the source.
std::string event_ref(const TriggerContext& trigger, const json::Value& payload);

// Returns "main" for "refs/heads/main".
std::string short_ref(std::string_view ref);

}  // namespace wheelmill::run
