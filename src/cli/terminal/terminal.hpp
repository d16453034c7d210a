// Connects the user's terminal to a shell in a job. The data goes through the agent, so this also works for
// jobs on other machines.
#pragma once

#include "run/run.hpp"

namespace wheelmill::cli {

// Runs bash in the directory and environment of the failed step, and returns its exit status. The shell runs
// `script`, or is interactive if `script` is empty. Its output goes to `screen`.
Result<int> open_shell(agent::Client& job, const run::FailureContext& context, const std::string& script,
                       int screen, const std::stop_token& stop);

// Waits briefly for standard input. Returns nullopt if there is no input yet, and an empty string at the end
// of the input.
std::optional<std::string> poll_input(size_t most);

}  // namespace wheelmill::cli
