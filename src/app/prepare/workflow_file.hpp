// Finds a workflow file and the root of its repository. The user may give a path, a short name, or nothing if
// the repository has only one workflow.
#pragma once

#include <string>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::app {

struct WorkflowFile {
  std::string path;  // Absolute.
  std::string name;  // Relative to the root, if the file is inside the root.
  std::string root;  // Empty when there is no repository.
};

// The nearest directory at or above `directory` that has .git or .github/workflows. Empty if there is none.
std::string root_around(std::string directory);

// The names of a directory's YAML files, sorted.
Strings yaml_names_in(const std::string& directory);

// `given` is a path, a name in .github/workflows, or empty for the only workflow there. The root is the
// directory that holds the file's .github, or else the repository that contains `here`.
Result<WorkflowFile> find_workflow_file(const std::string& given, const std::string& here);
// Like `find_workflow_file`, for act's -W, which also accepts any directory with one workflow.
Result<WorkflowFile> find_workflow_at(const std::string& given, const std::string& here);

}  // namespace wheelmill::app
