// Turns a `run` step's `shell` and script into a file and a command line.
#pragma once

#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::run {

struct Script {
  std::string path;
  std::string contents;
  Strings command;
};

// `shell` is a known name, a command line with `{0}`, or empty for the default. `stem` is the file's path
// without its extension.
Result<Script> make_script(std::string_view shell, std::string_view text, const std::string& stem);

}  // namespace wheelmill::run
