// What the fuzz programs share. Each program has several targets, and the environment variable FUZZ_TARGET
// chooses one. `./dev fuzz` runs them in turn.
#pragma once

#include <cstdlib>
#include <map>
#include <string>
#include <string_view>
#include <utility>

namespace wheelmill::fuzz {

using Targets = std::map<std::string, void (*)(std::string_view)>;

// Each program defines this.
Targets targets();

inline void require(bool holds) {
  if (!holds) std::abort();
}

// For targets that take two inputs.
inline std::pair<std::string_view, std::string_view> split_first_line(std::string_view text) {
  const size_t end = text.find('\n');
  return {text.substr(0, end), text.substr(end + 1)};
}

}  // namespace wheelmill::fuzz
