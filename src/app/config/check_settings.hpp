// Reads the `[check]` table of a repository's wheelmill.toml. It is parsed here, so that the `check` library
// needs no TOML parser.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "app/config/settings.hpp"
#include "check/options.hpp"

namespace wheelmill::app {

struct CheckSettings {
  check::Options options;
  std::vector<std::pair<std::string, Strings>>
      // Pairs of a path pattern and the rules to ignore in matching files.
      ignored_in;
  std::shared_ptr<const wheel::Facts> facts;  // Owns the facts that `options` points to.

  // `file` is relative to the repository's root.
  check::Options options_for(std::string_view file) const;
  Result<> replace_facts(const std::string& directory);
};

// `text` is the content of wheelmill.toml in the directory `root`, or empty if there is no such file.
Result<CheckSettings> read_check_settings(std::string_view text, const std::string& root,
                                          const Settings& user);

}  // namespace wheelmill::app
