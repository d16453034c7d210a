// Reads a step's output as it comes: carries out its workflow commands, and logs the rest by whole lines.
#pragma once

#include "run/log/commands.hpp"
#include "run/step/state.hpp"

namespace wheelmill::run {

class OutputReader {
 public:
  explicit OutputReader(StepState& step) : step_(step) {}

  void take(std::string_view piece);
  // Takes a last line that has no newline.
  void finish();

 private:
  void read_lines(std::string_view lines);
  // False when the line is no command after all.
  bool obey(std::string_view line);
  Result<bool> carry_out(const WorkflowCommand& command, std::string_view line);
  void look_for_problem(std::string_view line);
  void annotate(store::Annotation annotation);
  void break_long_line();

  StepState& step_;
  std::string unfinished_;
  bool after_return_ = false;
};

}  // namespace wheelmill::run
