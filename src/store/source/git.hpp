// Runs git on the engine's machine.
#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::store {

struct Git {
  std::string directory;
  StringMap variables;
  Strings settings;  // Each "key=value".
  std::stop_token stop;

  // The output without its last newline. A failure carries git's message. It never prompts, uses no stored
  // credential, and does not refresh an index.
  Result<std::string> operator()(const Strings& arguments, std::string_view input = {}) const;

  // The commit that a name stands for; empty when there is none.
  std::string find_commit(const std::string& name) const;
};

// Where a repository keeps one of its own files, such as "index".
Result<std::string> git_path(const Git& git, const std::string& name);

// The object directory of a partial clone, if the local repository `directory` is one or borrows objects from
// one.
std::optional<std::string> find_partial_clone(const std::string& directory);

// Makes an empty bare repository.
Result<Git> init_bare(const std::string& directory);

struct Gitlink {
  std::string path;
  std::string commit;
};

// The submodules of a commit or tree.
Result<std::vector<Gitlink>> list_gitlinks(const Git& git, const std::string& tree);

// "owner/name" from the address of a repository; empty when it has no such form.
std::string repository_of_url(std::string_view url);

}  // namespace wheelmill::store
