// What a run was started with, kept so that `rerun` can start the same. It holds no secret's value.
#pragma once

#include <map>

#include "store/source/source.hpp"

namespace wheelmill::store {

struct Recipe {
  std::map<std::string, Strings> options;   // By name, as given.
  std::map<std::string, Strings> withheld;  // The keys of the `K=V` options whose values held a secret.
  std::string current_directory;
  std::string workflow_path;
  std::string workflow_name;
  StringMap files;  // The Definition.
  Source source;
  std::string base_commit;
  std::string first_run;  // `github.run_id`.
  int64_t first_started_ms = 0;
  int attempt = 1;
};

Result<> save_recipe(const std::string& path, const Recipe& recipe);
Result<Recipe> load_recipe(const std::string& path);

}  // namespace wheelmill::store
