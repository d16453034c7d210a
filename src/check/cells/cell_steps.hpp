// Lists the actions and shell commands that one planned cell would run, so that `plan` can look for what will
// stop the cell. It follows the repository's composite actions and shell scripts, and fills in the values
// that are known. Any other value becomes `unknown_part`.
#pragma once

#include <map>
#include <vector>

#include "check/repository.hpp"
#include "check/script/script.hpp"
#include "check/types/known.hpp"
#include "plan/tree.hpp"

namespace wheelmill::check {

struct CellCommand {
  std::string program;     // In lower case, without its directory.
  Strings words;           // The program as written, and its arguments.
  bool is_certain = true;  // False in a branch, a loop or a function, and next to `||`.
  bool builds = false;     // The command builds a wheel or starts compilers.

  bool has(std::string_view word) const;
  // Returns true if the command starts the program, directly or as in `uv run PROGRAM` or `python -m
  // PROGRAM`.
  bool starts(std::string_view name) const;
  // Returns true for commands such as `pip install`, `apt-get install` and `conda create`.
  bool installs() const;
};

// A step of the job, or of a composite action that the job uses.
struct CellStep {
  const workflow::Step* job_step = nullptr;  // The job's own step that leads here.
  size_t number = 0;                         // The position of `job_step` in the job, counted from 1.
  std::string file;
  Span span;
  // False if the step has a condition whose result is unknown, or is allowed to fail.
  bool is_certain = true;
  StringMap environment;

  const workflow::UsesStep* action = nullptr;
  StringMap inputs;  // The action's inputs, by their names in lower case.

  std::string shell;  // The shell's program, for a step that names one.
  std::vector<CellCommand> commands;
  bool writes_outputs = false;
  bool extends_path = false;

  bool builds() const;
};

class CellStepReader {
 public:
  // `environment` holds the environment variables that every job gets.
  CellStepReader(std::string root, StringMap environment)
      : repository_(std::move(root)), environment_(std::move(environment)) {}

  // `os` is the cell's `runner.os`. Steps whose condition is known to be false are left out.
  std::vector<CellStep> steps_of(const plan::PlacedJob& job, const plan::Cell& cell, std::string_view os);
  // The image of the job's `container`. Empty if the cell has none.
  static std::string container_of(const plan::PlacedJob& job, const plan::Cell& cell);

  // The text of a value outside the job's steps, or `unknown_part`. Empty if the value is absent.
  static std::string text_of(const plan::PlacedJob& job, const plan::Cell& cell,
                             const workflow::Template& value);

 private:
  class Walk;
  using Commands = std::vector<ScriptCommand>;

  const Commands& commands_of(const workflow::Template& script, Dialect dialect);
  // Returns null if the repository has no such file.
  const workflow::Template* script_file(const std::string& path);

  Repository repository_;
  StringMap environment_;
  // A script is parsed once, however many cells run it.
  std::map<std::pair<const workflow::Template*, Dialect>, Commands> commands_;
  std::map<std::string, workflow::Template> files_;
};

// The steps in file order, with each `parallel` group replaced by its members.
std::vector<const workflow::Step*> flat_steps(const std::vector<workflow::Step>& steps);

// Returns false if the text has a part whose value is not known before the run.
bool is_known(std::string_view text);

}  // namespace wheelmill::check
