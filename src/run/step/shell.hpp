// Turns a `run` step's `shell` and script into a script file and a command line. The flags and wrappers are
// the same as those of GitHub's runner, because scripts rely on them.
#pragma once

#include <string>
#include <string_view>

#include "agent/protocol/protocol.hpp"
#include "base/error.hpp"

namespace wheelmill::run {

// `shell` is a known name, a command line with `{0}`, or empty for the default. `stem` is the path of the
// script file without its extension.
Result<agent::Execute> make_script(std::string_view shell, std::string_view text, const std::string& stem,
                                   bool on_windows = false);

}  // namespace wheelmill::run
