// Finds the runner labels that a repository's workflows use, and suggests configuration for each label that
// has no runner. `wheelmill doctor` shows the result.
#pragma once

#include "agent/outer/gpus.hpp"
#include "app/notify.hpp"
#include "backend/runners.hpp"

namespace wheelmill::app {

struct LabelAdvice {
  std::string label;
  std::string runner;      // Empty if the label has no runner.
  std::string suggestion;  // Lines to add to the configuration file.
};

// `given` names one workflow or a repository. If it is empty, all workflows of the current repository are
// read. Invalid workflows are skipped with a warning.
Result<std::vector<LabelAdvice>> advise_on_labels(const std::string& given, const backend::Runners& runners,
                                                  const std::vector<agent::Gpu>& gpus,
                                                  const Strings& partitions, const Notify& notify);

}  // namespace wheelmill::app
