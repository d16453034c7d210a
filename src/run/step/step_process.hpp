// Runs a program as a step, with GitHub's variables and command files.
#pragma once

#include "run/step/state.hpp"

namespace wheelmill::run {

// All the variables that a program in this step gets.
StringMap process_environment(const StepState& step);

// A path in the job's temporary directory that no other call gives.
std::string temporary_path(const JobState& job);

// Names the step's command files in its `github` context.
void add_command_files(const JobState& job, json::Object& github);

// Logs the program's output, takes in what it wrote to the command files, and gives its status. The request
// gets the step's variables, and by default runs in the workspace.
Result<int> run_for_status(StepState& step, agent::Execute request, const std::stop_token& stop);
// The same until the step is stopped, and a status other than 0 is an error.
Result<> run_process(StepState& step, agent::Execute request);

}  // namespace wheelmill::run
