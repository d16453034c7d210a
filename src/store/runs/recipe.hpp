// A recipe records how a run was started, so that `rerun` can start it again in the same way.
//
// It is stored on disk, so it never contains the value of a secret.
#pragma once

#include <map>

#include "store/source/source.hpp"

namespace wheelmill::store {

struct Recipe {
  std::map<std::string, Strings> options;  // The command-line options by name, as the user gave them.
  // The keys of `K=V` options that were not saved because their values contained a secret.
  std::map<std::string, Strings> withheld;
  std::string current_directory;
  std::string workflow_path;
  std::string workflow_name;
  StringMap files;  // See definition.hpp.
  Source source;
  std::string base_commit;
  std::string first_run;  // `github.run_id`.
  int attempt = 1;
  // These two identify the run's rehearsal in the release store. See Provenance.
  std::string rehearsal_run;
  int64_t started_ms = 0;
};

Result<> save_recipe(const std::string& path, const Recipe& recipe);
Result<Recipe> load_recipe(const std::string& path);

}  // namespace wheelmill::store
