// The payload of the event that starts a run: the members that workflows commonly read, from the local
// source.
#pragma once

#include "run/github_context.hpp"

namespace wheelmill::run {

expr::Value make_payload(const Occasion& occasion);

// `github.ref`, which for a pull request is not the source's ref.
std::string event_ref(const Occasion& occasion, const expr::Value& payload);

// "main" for "refs/heads/main".
std::string short_ref(std::string_view ref);

}  // namespace wheelmill::run
