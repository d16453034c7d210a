// Runs a program as a step, with GitHub's variables and command files.
#pragma once

#include "run/state.hpp"

namespace wheelmill::run {

// All the variables that a program in this step gets.
StringMap process_environment(const StepState& step);

// A path in the job's temporary folder that no other call gives.
std::string temporary_path(const JobState& job);

// Names the step's command files in its `github` context.
void add_command_files(const JobState& job, expr::Object& github);

// Logs the program's output, takes in what it wrote to the command files, and gives its status. `files` are
// written first.
Result<int> run_for_status(StepState& step, Strings command, const std::string& folder, StringMap files,
                           const std::stop_token& stop);
// The same until the step is stopped, and a status other than 0 is an error.
Result<> run_process(StepState& step, Strings command, const std::string& folder, StringMap files = {});

}  // namespace wheelmill::run
