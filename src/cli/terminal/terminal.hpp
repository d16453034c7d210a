// Joins the user's terminal to a shell in a job.
#pragma once

#include "run/run.hpp"

namespace wheelmill::cli {

// Runs bash at the scene, with `script` if there is one, and returns its status. What it prints goes to
// `screen`.
Result<int> open_shell(agent::Client& job, const run::FailureContext& context, const std::string& script,
                       int screen, const std::stop_token& stop);

// Waits at most a moment for standard input. Nothing when it is silent; empty at its end.
std::optional<std::string> poll_input(size_t most);

}  // namespace wheelmill::cli
