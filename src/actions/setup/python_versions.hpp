// Parses the Python versions that a workflow asks for.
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

struct PythonVersion {
  Version numbers{};
  std::string suffix;  // "rc1" in a pre-release.
};

// Parses a full version, such as "3.12.1" or "3.14.0rc1".
std::optional<PythonVersion> parse_python_version(std::string_view text);

struct Interval {
  Version low{};
  Version high{1000};  // The first version that is not in the interval.
};

struct PythonRange {
  std::vector<Interval> intervals;
  bool prereleases = false;
  bool free_threaded = false;
};

// Parses node-semver ranges, as setup-python does ("3.12", "3.x", ">=3.9 <3.13", "~3.11.2", "3.14-dev"). It
// also accepts the similar syntax of `requires-python`.
Result<PythonRange> parse_python_range(std::string_view text);
bool contains(const PythonRange& range, const PythonVersion& version);
// Returns a text such as ">=3.12.0,<3.13.0", which both uv and conda accept.
std::string to_specifier(const Interval& interval);

// Returns the version ranges in a `.python-version`, `.tool-versions`, `pyproject.toml` or `Pipfile`.
Strings ranges_in_file(std::string_view name, std::string_view contents);

}  // namespace wheelmill::actions
