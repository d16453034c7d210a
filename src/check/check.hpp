// Finds the mistakes in one workflow or action, without running anything.
#pragma once

#include <string>
#include <string_view>

#include "check/finding.hpp"
#include "check/options.hpp"
#include "check/repository.hpp"
#include "workflow/load.hpp"

namespace wheelmill::check {

// Going by its path: an `action.yml` that is not directly in a directory of workflows.
bool is_action_file(std::string_view path);

// `file` is the name to report. Several threads may check files with one repository.
FileReport check_workflow(const std::string& file, std::string_view bytes, Repository& repository,
                          const Options& options);
FileReport check_action(const std::string& file, std::string_view bytes, const std::string& directory,
                        Repository& repository, const Options& options);

// For a workflow that has been read already.
FileReport check_loaded(const workflow::LoadedWorkflow& loaded, Repository& repository,
                        const Options& options);

}  // namespace wheelmill::check
