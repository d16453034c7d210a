// The payload of the event that starts a run: the members that workflows commonly read, from the local
// source.
#pragma once

#include "run/prepare/github_context.hpp"

namespace wheelmill::run {

json::Value make_payload(const TriggerContext& occasion);

// `github.ref`, which for a pull request is not the source's ref.
std::string event_ref(const TriggerContext& occasion, const json::Value& payload);

// "main" for "refs/heads/main".
std::string short_ref(std::string_view ref);

}  // namespace wheelmill::run
