// The steps of an nvcc compile, in a form that lets the launcher run them itself.
//
// nvcc does not promise what its steps are. So they are accepted only if they match a known pattern exactly.
// Otherwise nvcc runs as usual, and only the whole object is cached.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compile/executor/task.hpp"

namespace wheelmill::compile {

// In the order in which they depend on each other.
enum class StepKind {
  preprocess,  // For the host, and for each virtual architecture.
  front_end,   // cudafe++, which makes the host's C++ and the module id.
  cicc,        // For each virtual architecture. Makes PTX, and the host's stubs for the kernels.
  ptxas,       // For each real architecture.
  bundle,      // fatbinary.
  host,        // The host compiler.
};

struct Step {
  StepKind kind = StepKind::host;
  Command command;
  std::string output;   // The file that this step makes for the next step.
  size_t producer = 0;  // For the front end, cicc and ptxas: the index of the step that makes the input.
  size_t pass = 0;      // For a preprocessor step: its index among the plan's passes.
};

struct Phases {
  std::vector<Step> steps;  // In nvcc's order.
  std::string temporary;    // The prefix of nvcc's temporary files: "/tmp/tmpxft_00001234_".
  bool takes_seed = false;  // The toolkit's tools accept --frandom-seed.
  Strings settings;         // The names and values of the environment variables that affect the tools.
};

// `commands` are the commands that nvcc --dryrun lists. Returns nothing unless every step and every file is
// recognised.
std::optional<Phases> recognise_phases(const std::vector<Command>& commands);

// Whether the plan's pass with this index is read by cicc.
bool is_device_pass(const Phases& phases, size_t pass);

// The options of cicc that name nvcc's temporary files. No later step reads the files of the two --gen_
// options.
inline constexpr std::string_view cicc_file_options =
    "-o --stub_file_name --include_file_name --module_id_file_name --gen_c_file_name --gen_device_file_name";

// Whether the device tools read this environment variable. None of these is documented.
bool affects_device_tools(std::string_view variable);
// Describes a run of one of nvcc's tools, with the memory to expect until a run has been measured.
Task phase_task(const Command& command);

// Returns the module id with its time and process id replaced by the seed. cudafe++ uses a time and a process
// id only for a file that defines no external name. Any other id is returned unchanged.
std::string seeded_module_id(const std::string& id, const std::string& seed);

// Returns the word after an option, or an empty string if there is none.
std::string option_value(const Command& command, std::string_view option);
// Whether the word names one of nvcc's temporary files.
bool is_temporary(std::string_view word);

}  // namespace wheelmill::compile
