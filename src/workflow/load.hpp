// Loads a workflow file into the types of model.hpp, and reports everything that GitHub would reject. The
// result holds both the errors and the partial workflow, so that `check` can still examine an invalid file.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "workflow/model/model.hpp"

namespace wheelmill::workflow {

// The category of an error or warning. `check` maps each category to a rule.
enum class Topic {
  syntax,
  title,
  schema,
  expression,
  condition,
  needs,
  event,
  ignored_filter,
  pattern,
  schedule
};

struct Diagnostic {
  Error error;
  Topic topic = Topic::schema;
  bool is_error = true;
};

// The errors and warnings from loading a file. Each list is sorted by position in the file.
struct Diagnostics {
  std::string text;  // The file as UTF-8 with LF line endings. Spans refer to this text.
  std::vector<Error> errors;
  std::vector<Error> warnings;
  std::vector<Diagnostic> all;  // Errors and warnings together, with their categories.
};

struct LoadedWorkflow : Diagnostics {
  Workflow workflow;  // Incomplete if there are errors. Do not run it in that case.
};

// `file` is the name to show in errors. Accepts UTF-8 and UTF-16, with any line endings.
LoadedWorkflow load_workflow(const std::string& file, std::string_view bytes);

}  // namespace wheelmill::workflow
