// What an extension's sources say on how it is built. Nothing of them is run.
#pragma once

#include <vector>

#include "scaffold/range.hpp"
#include "scaffold/setup_script.hpp"

namespace wheelmill::scaffold {

// What pyproject.toml, setup.cfg and setup.py can each declare. Empty where they do not, or compute it.
struct Declared {
  std::string name;
  std::string version;
  std::string python;
  std::string backend;
  Strings build_requirements;
  Strings requirements;
};

// A variable that the build must be given.
struct Switch {
  enum class Purpose { from_source, cuda, cpu };

  Purpose purpose = Purpose::from_source;
  std::string name;
  std::string value;
};

struct Extension {
  std::string name;
  std::string version;
  Range python;  // What it requires.
  Range torch;
  Strings build_requirements;  // Without torch.
  Strings modules;             // What shows that the wheel loads.

  bool has_cuda = false;
  bool builds_for_cpu = false;
  bool looks_for_gpu = false;               // Without one, it may leave its GPU code out.
  bool compiles_kernels = false;            // setup.py has a CUDAExtension, and there are CUDA files.
  bool kernels_get_python_in_vain = false;  // Through <torch/torch.h>, which keeps cells from sharing them.
  bool has_submodules = false;
  bool needs_history = false;  // Its version comes from git's tags.

  std::vector<Switch> switches;
  std::string label_variable;  // It takes the local part of the version.
  std::string arch_variable;   // It takes architectures as in "80;90".
  bool fixes_architectures = false;
};

// `directory` lies in the repository `root`. `declared` is what its pyproject.toml says, which comes first.
Result<Extension> read_extension(const std::string& directory, const std::string& root, Declared declared);

// Such as "torch_scatter._C".
bool is_module_name(std::string_view text);

}  // namespace wheelmill::scaffold
