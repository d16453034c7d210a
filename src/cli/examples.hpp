// The examples of each command, for --help and the manual. A test holds them to the commands' options.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wheelmill::cli {

struct Example {
  std::string_view command;  // As "wheel audit"; empty for the program itself.
  std::string_view purpose;
  std::string_view rest;  // What follows the command.

  std::string line() const;
};

// A command with subcommands has the first of each of theirs.
std::vector<Example> examples_of(std::string_view command);

}  // namespace wheelmill::cli
