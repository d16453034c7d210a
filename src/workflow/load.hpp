// Reads the bytes of a workflow file into the model, and reports all that GitHub would reject.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "workflow/model/model.hpp"

namespace wheelmill::workflow {

// What an error or warning is about.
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

struct Remark {
  Error error;
  Topic topic = Topic::schema;
  bool is_error = true;
};

// What reading a file found. The lists are in the file's order.
struct Diagnostics {
  std::string text;  // The file as UTF-8 with LF line endings, which is what spans refer to.
  std::vector<Error> errors;
  std::vector<Error> warnings;
  std::vector<Remark> remarks;  // Both of those together.
};

struct LoadedWorkflow : Diagnostics {
  Workflow workflow;  // After an error it holds what could be read, and must not be run.
};

// `file` is the name to use in errors. Takes UTF-8 and UTF-16, with any line endings.
LoadedWorkflow load_workflow(const std::string& file, std::string_view bytes);

}  // namespace wheelmill::workflow
