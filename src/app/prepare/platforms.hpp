// Supports act's `-P LABEL=IMAGE`, which runs the jobs of a runner label in a container image.
//
// Each mapping records where it came from, because a repository's .actrc is trusted less than the user.
#pragma once

#include "backend/runners.hpp"

namespace wheelmill::app {

struct Platform {
  enum class Source { flag, user, repository };

  std::string label;
  std::string image;  // An empty image cancels an earlier mapping of the label.
  Source source = Source::flag;

  bool is_host() const { return equal_ignoring_case(image, "-self-hosted"); }
};

Result<Platform> parse_platform(std::string_view text);

// Adds the mappings to `runners`. The last mapping of a label counts. Only a command-line flag can change a
// runner from the configuration file.
Result<> map_platforms(const std::vector<Platform>& platforms, backend::Runners& runners);

}  // namespace wheelmill::app
