// Printing for the commands. Results go to standard output, and all other text goes to standard error, so
// that a script can parse the results.
#pragma once

#include <string_view>
#include <thread>

#include "base/error.hpp"
#include "json/value.hpp"

namespace wheelmill::cli {

// A closed pipe, as in `wheelmill logs | head`, is not an error.
Result<> print(std::string_view text);
Result<> print_json(const json::Value& document);

// Whether this is a terminal that can move its cursor.
bool is_interactive(int fd);

void print_to_stderr(std::string_view text);
void print_warning(const Error& warning);

// Prints "Waiting for WHAT" after a few seconds, unless the returned thread is destroyed first.
[[nodiscard]] std::jthread waiting_for(std::string_view what);

}  // namespace wheelmill::cli
