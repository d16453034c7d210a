// Runs git on the engine's machine.
//
// All calls go through here, so that git never prompts, runs hooks or starts maintenance in the user's
// repository.
#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::store {

struct Git {
  std::string directory;
  StringMap variables;  // Extra environment variables.
  Strings settings;     // Git configuration, each as "key=value".
  std::stop_token stop;

  // Runs git, and returns its output without the final newline. An error contains git's message. Git does not
  // prompt, use stored credentials or refresh the index.
  Result<std::string> operator()(const Strings& arguments, std::string_view input = {}) const;

  // Resolves a name to a commit. Returns an empty string if there is no such commit.
  std::string find_commit(const std::string& name) const;
};

// The path of one of the repository's internal files, such as "index".
Result<std::string> git_path(const Git& git, const std::string& name);

// If the local repository `directory` is a partial clone, or borrows objects from one, returns the object
// directory of that partial clone.
std::optional<std::string> find_partial_clone(const std::string& directory);

// Makes an empty bare repository.
Result<Git> init_bare(const std::string& directory);

struct Gitlink {
  std::string path;
  std::string commit;
};

// The submodules of a commit or tree.
Result<std::vector<Gitlink>> list_gitlinks(const Git& git, const std::string& tree);

// Extracts "owner/name" from a repository's URL. Returns an empty string if the URL has another form.
std::string repository_of_url(std::string_view url);

}  // namespace wheelmill::store
