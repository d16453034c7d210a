// Processes a step's output as it arrives: executes workflow commands such as `::add-mask::`, and logs the
// rest.
//
// Output arrives in pieces of any size. It is collected into complete lines first, so that no command or
// secret is cut in two.
#pragma once

#include "run/log/commands.hpp"
#include "run/step/state.hpp"

namespace wheelmill::run {

class OutputReader {
 public:
  explicit OutputReader(StepState& step) : step_(step) {}

  void take(std::string_view piece);
  // Processes the last line if it has no newline.
  void finish();

 private:
  void read_lines(std::string_view lines);
  // Returns true if the line was a command that must stay out of the log.
  bool handle_command(std::string_view line);
  Result<bool> execute_command(const WorkflowCommand& command, std::string_view line);
  void look_for_problem(std::string_view line);
  void annotate(store::Annotation annotation);
  void break_long_line();

  StepState& step_;
  std::string unfinished_;
  bool after_return_ = false;
};

}  // namespace wheelmill::run
