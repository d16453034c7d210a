// The steps of an nvcc compile, in a form in which the launcher can run them itself.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/process.hpp"

namespace wheelmill::compile {

// In the order in which they depend on each other.
enum class StepKind {
  preprocess,  // For the host, and for each virtual architecture.
  front_end,   // cudafe++: the host's C++, and the module's id.
  cicc,        // For each virtual architecture: PTX, and the host's stubs for the kernels.
  ptxas,       // For each real architecture.
  bundle,      // fatbinary.
  host,        // The host compiler.
};

struct Step {
  StepKind kind = StepKind::host;
  Command command;
  std::string output;  // What it makes for the next step.
  size_t feeder = 0;   // For the front end, cicc and ptxas: the step whose output it reads.
  size_t pass = 0;     // For a preprocessor: its place among the plan's passes.
};

struct Phases {
  std::vector<Step> steps;  // In nvcc's order.
  std::string temporary;    // How the paths of nvcc's own files begin: "/tmp/tmpxft_00001234_".
  bool takes_seed = false;  // Its tools know --frandom-seed.
  Strings settings;         // The variables that matter to the tools.
};

// `commands` are what nvcc --dryrun lists. Nothing unless every step and every file is accounted for.
std::optional<Phases> recognise_phases(const std::vector<Command>& commands);

// Whether the plan's pass with this index is read by cicc.
bool is_device_pass(const Phases& phases, size_t pass);

// The word after an option; empty when there is none.
std::string option_value(const Command& command, std::string_view option);
// Whether the word names one of nvcc's own files.
bool is_temporary(std::string_view word);

}  // namespace wheelmill::compile
