// The entry point of `check`: finds the mistakes in one workflow or action without running it. Errors from
// loading the file and findings of the rules go into one report, so both can be silenced and formatted in the
// same way.
#pragma once

#include <string>
#include <string_view>

#include "check/finding.hpp"
#include "check/options.hpp"
#include "check/repository.hpp"
#include "workflow/load.hpp"

namespace wheelmill::check {

// Decides from the path alone: true for an `action.yml` or `action.yaml` that is not directly in
// .github/workflows.
bool is_action_file(std::string_view path);

// `file` is the name to show in findings. Several threads may share one Repository.
FileReport check_workflow(const std::string& file, std::string_view bytes, Repository& repository,
                          const Options& options);
FileReport check_action(const std::string& file, std::string_view bytes, const std::string& directory,
                        Repository& repository, const Options& options);

// Checks a workflow that is already loaded.
FileReport check_loaded(const workflow::LoadedWorkflow& loaded, Repository& repository,
                        const Options& options);

}  // namespace wheelmill::check
