// `wheelmill cache serve`: provides the compile cache to commands that it does not start itself, such as the
// later steps of a CI job. The GitHub Action runs it in the background.
#pragma once

#include "cli/options/command.hpp"

namespace wheelmill::cli {

Command cache_serve_command();

}  // namespace wheelmill::cli
