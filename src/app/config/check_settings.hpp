// The `[check]` table of a repository's wheelmill.toml.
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
      ignored_in;                             // A pattern for paths, and the rules to ignore there.
  std::shared_ptr<const wheel::Facts> facts;  // What `options` points to.

  // `file` is relative to the repository's root.
  check::Options options_for(std::string_view file) const;
  Result<> replace_facts(const std::string& directory);
};

// `text` is that of wheelmill.toml in the directory `root`, and empty if there is none.
Result<CheckSettings> read_check_settings(std::string_view text, const std::string& root,
                                          const Settings& user);

}  // namespace wheelmill::app
