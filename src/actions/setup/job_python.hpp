// Gives a job a Python. It uses one that the machine has, or installs one that later jobs reuse. Each job
// gets its own copy, so packages that one job installs do not affect another.
#pragma once

#include "actions/setup/version_ranges.hpp"
#include "actions/step.hpp"

namespace wheelmill::actions {

struct Python {
  std::string prefix;
  std::string text;  // The version as text.
  FullVersion version;
  bool free_threaded = false;
  bool is_windows = false;

  std::string interpreter() const {
    if (is_windows)
      return free_threaded ? fmt::format("{}/python3.{}t.exe", prefix, version.numbers[1])
                           : prefix + "/python.exe";
    return fmt::format("{}/bin/python{}.{}{}", prefix, version.numbers[0], version.numbers[1],
                       free_threaded ? "t" : "");
  }
};

// Where a job keeps the copies of tools that are only its own.
std::string own_tools_directory(const Step& step);

// `wanted` is the range as the workflow wrote it, for messages. The job's PATH is not changed.
Result<Python> provide_python(Step& step, const std::string& wanted, const VersionRange& range);

}  // namespace wheelmill::actions
