// Finds out how a PyTorch extension is built, so that `init` can write a workflow for it. The sources are
// only read and never run, because running setup.py would need torch and a CUDA toolkit.
#pragma once

#include <vector>

#include "scaffold/range.hpp"
#include "scaffold/setup_script.hpp"

namespace wheelmill::scaffold {

// Values that pyproject.toml, setup.cfg or setup.py can declare. A value is empty if it is missing or
// computed.
struct Declared {
  std::string name;
  std::string version;
  std::string python;
  std::string backend;
  Strings build_requirements;
  Strings requirements;
};

// An environment variable that must be set for the build.
struct Switch {
  enum class Purpose { from_source, cuda, cpu };

  Purpose purpose = Purpose::from_source;
  std::string name;
  std::string value;
};

struct Extension {
  std::string name;
  std::string version;
  Range python;  // The versions that the project requires.
  Range torch;
  Strings build_requirements;  // Does not include torch.
  Strings modules;             // The modules to import, to test that the wheel loads.

  bool has_cuda = false;
  bool builds_for_cpu = false;
  bool looks_for_gpu = false;     // The build may leave out its GPU code on a machine without a GPU.
  bool compiles_kernels = false;  // setup.py has a CUDAExtension, and there are CUDA files.
  bool has_submodules = false;
  bool needs_history = false;  // The version comes from git tags.

  std::vector<Switch> switches;
  std::string label_variable;  // The environment variable that sets the local version label.
  std::string arch_variable;   // The environment variable that takes architectures such as "80;90".
  bool fixes_architectures = false;
};

// `directory` is inside the repository `root`. `declared` has the values from pyproject.toml, which take
// priority.
Result<Extension> read_extension(const std::string& directory, const std::string& root, Declared declared);

// True for a valid Python module name, such as "torch_scatter._C".
bool is_module_name(std::string_view text);

}  // namespace wheelmill::scaffold
