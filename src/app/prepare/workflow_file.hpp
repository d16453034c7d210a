// Finds the workflow that the user means, and the directory that is its repository.
#pragma once

#include <string>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::app {

struct WorkflowFile {
  std::string path;  // Absolute.
  std::string name;  // Relative to the root when it lies inside.
  std::string root;  // Empty when there is no repository.
};

// The nearest directory, from `directory` up, that has .git or workflows; empty when there is none.
std::string root_around(std::string directory);

// The names of a directory's YAML files, sorted.
Strings yaml_names_in(const std::string& directory);

// `given` is a path, a name in .github/workflows, or empty for the only workflow there. The root is the
// directory that holds the file's .github, or else the repository around `here`.
Result<WorkflowFile> find_workflow_file(const std::string& given, const std::string& here);
// The same for act's -W, whose directory need not be a .github/workflows.
Result<WorkflowFile> find_workflow_at(const std::string& given, const std::string& here);

}  // namespace wheelmill::app
