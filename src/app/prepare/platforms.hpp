// act's `-P LABEL=IMAGE`, as runners.
#pragma once

#include "backend/runners.hpp"

namespace wheelmill::app {

struct Platform {
  enum class Source { flag, user, repository };

  std::string label;
  std::string image;  // Empty to take an earlier mapping back.
  Source source = Source::flag;

  bool is_host() const { return equal_ignoring_case(image, "-self-hosted"); }
};

Result<Platform> parse_platform(std::string_view text);

// The last for a label counts. Only a flag changes a runner that is configured.
Result<> map_platforms(const std::vector<Platform>& platforms, backend::Runners& runners);

}  // namespace wheelmill::app
