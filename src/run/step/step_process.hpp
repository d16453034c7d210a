// Runs a program as a step, with GitHub's environment variables and command files such as GITHUB_OUTPUT.
//
// The command files travel in the same request as the program, so a step costs one round trip to the agent.
#pragma once

#include "run/step/state.hpp"

namespace wheelmill::run {

// Returns all environment variables that a program in this step gets.
StringMap process_environment(const StepState& step);

// Returns a new, unique path in the job's temporary directory.
std::string temporary_path(const JobState& job);

// Adds the paths of the step's command files to its `github` context.
void add_command_files(const JobState& job, json::Object& github);

// Runs the program, logs its output, applies what it wrote to the command files, and returns its exit status.
// The program gets the step's environment variables, and by default runs in the workspace.
Result<int> run_for_status(StepState& step, agent::Execute request, const std::stop_token& stop);
// Like run_for_status with the step's own stop token. An exit status other than 0 is an error.
Result<> run_process(StepState& step, agent::Execute request);

}  // namespace wheelmill::run
