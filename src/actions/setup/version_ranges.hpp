// Parses the versions of Python and uv that a workflow asks for.
//
// Workflows, version files and installers each use their own syntax for ranges, so every range is converted
// to a list of intervals.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::actions {

using Version = std::array<int64_t, 3>;

struct FullVersion {
  Version numbers{};
  std::string suffix;  // "rc1" in a pre-release.
};

// Parses a full version, such as "3.12.1" or "3.14.0rc1".
std::optional<FullVersion> parse_full_version(std::string_view text);

struct Interval {
  Version low{};
  Version high{1000};  // The first version that is not in the interval.
};

struct VersionRange {
  std::vector<Interval> intervals;
  bool prereleases = false;
  bool free_threaded = false;
};

// Parses a node-semver range ("3.12", "3.x", ">=3.9 <3.13", "~3.11.2") or a Python version specifier
// ("~=0.5", ">=0.5,<0.7").
std::optional<VersionRange> parse_version_range(std::string_view text);
// Parses a range as setup-python does. It also accepts "3.14-dev" and "3.13t", and it reads `~=` as
// node-semver's `~`, so "~=3.10" excludes 3.11.
Result<VersionRange> parse_python_range(std::string_view text);
bool contains(const VersionRange& range, const FullVersion& version);
std::string dotted(const Version& version);
// Returns a text such as ">=3.12.0,<3.13.0", which pip, uv and conda accept.
std::string to_specifier(const Interval& interval);

}  // namespace wheelmill::actions
