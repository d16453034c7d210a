// A recipe is encoded with base/codec.hpp: the format version, and then four maps. Keys can be added to the
// maps without a new format version.
#include "store/runs/recipe.hpp"

#include "base/codec.hpp"
#include "base/files.hpp"

namespace wheelmill::store {
namespace {

struct StoredRecipe {
  int format = 1;
  std::map<std::string, Strings> options;
  std::map<std::string, Strings> withheld;
  StringMap files;
  StringMap facts;

  static auto fields(auto& self) {
    return std::tie(self.format, self.options, self.withheld, self.files, self.facts);
  }
};

auto texts_of(auto& recipe) {
  auto& source = recipe.source;
  return std::map<std::string, decltype(&recipe.first_run)>{
      {"current_folder", &recipe.current_directory},
      {"workflow_path", &recipe.workflow_path},
      {"workflow_name", &recipe.workflow_name},
      {"base_commit", &recipe.base_commit},
      {"first_run", &recipe.first_run},
      {"rehearsal_run", &recipe.rehearsal_run},
      {"folder", &source.directory},
      {"repository", &source.repository},
      {"ref", &source.ref},
      {"commit", &source.commit},
      {"commit_without_logs", &source.commit_without_logs},
      {"default_branch", &source.default_branch},
      {"parent", &source.parent},
      {"message", &source.message},
      {"author", &source.author},
      {"author_email", &source.author_email},
      {"date", &source.date}};
}

}  // namespace

Result<> save_recipe(const std::string& path, const Recipe& recipe) {
  StoredRecipe stored{.options = recipe.options, .withheld = recipe.withheld, .files = recipe.files};
  for (const auto& [name, text] : texts_of(recipe)) stored.facts[name] = *text;
  stored.facts["untracked_files"] = codec::encode(recipe.source.untracked_files);
  stored.facts["attempt"] = std::to_string(recipe.attempt);
  stored.facts["started_ms"] = std::to_string(recipe.started_ms);
  if (recipe.source.is_repository) stored.facts["is_repository"] = "true";
  if (recipe.source.uncommitted_changes) stored.facts["uncommitted_changes"] = "true";
  return write_file(path, codec::encode(stored), 0600);
}

Result<Recipe> load_recipe(const std::string& path) {
  auto stored = codec::decode<StoredRecipe>(TRY(read_file(path)));
  if (!stored || stored->format != 1) return fail("{} is damaged, or from a newer wheelmill", path);
  Recipe recipe{.options = std::move(stored->options),
                .withheld = std::move(stored->withheld),
                .files = std::move(stored->files)};
  for (const auto& [name, text] : texts_of(recipe)) *text = value_or(stored->facts, name);
  recipe.attempt = static_cast<int>(parse_integer(value_or(stored->facts, "attempt")).value_or(1));
  // In version 0.1.0, all attempts of a run published under the number and start time of the first.
  const bool is_old = recipe.rehearsal_run.empty();
  if (is_old) recipe.rehearsal_run = recipe.first_run;
  recipe.started_ms =
      parse_integer(value_or(stored->facts, is_old ? "first_started_ms" : "started_ms")).value_or(0);
  recipe.source.untracked_files =
      codec::decode<Strings>(value_or(stored->facts, "untracked_files")).value_or(Strings{});
  recipe.source.is_repository = stored->facts.contains("is_repository");
  recipe.source.uncommitted_changes = stored->facts.contains("uncommitted_changes");
  return recipe;
}

}  // namespace wheelmill::store
