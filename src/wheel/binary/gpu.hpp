// Finds the GPU architectures that a binary was compiled for, and decides whether that code runs on a given
// GPU. The containers of GPU code are parsed here, so that no CUDA or ROCm tools are needed.
#pragma once

#include <compare>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "zip/reader.hpp"

namespace wheelmill::wheel {

struct GpuTarget {
  enum class Kind { sass, ptx, lto, amd };

  Kind kind = Kind::sass;
  int number = 0;    // 90 for NVIDIA's compute capability 9.0.
  std::string name;  // NVIDIA's suffix "a" or "f", or the full name of an AMD GPU.

  auto operator<=>(const GpuTarget&) const = default;
};

using GpuTargets = std::set<GpuTarget>;

// Returns a name such as "sm_90a", "compute_90", "lto_90" or "gfx942".
std::string to_text(const GpuTarget& target);
Strings names_of(const GpuTargets& targets);

// Parses lists in the syntax of TORCH_CUDA_ARCH_LIST, CMake or nvcc: "8.0;9.0a+PTX", "80-real",
// "sm_90,gfx942".
Result<GpuTargets> parse_gpu_targets(const Strings& lists);

enum class Coverage { none, compiled_on_load, native };

// Returns how well the code in `present` supports the GPU `wanted`. SASS also runs on later GPUs of the same
// major version, and PTX on all later GPUs. Code with the suffix "a" runs only on that exact GPU.
Coverage coverage(const GpuTargets& present, const GpuTarget& wanted);

struct GpuCode {
  GpuTargets targets;
  int ptx_version = 0;  // The major version of the newest PTX.
};

// Finds NVIDIA fatbins and clang offload bundles in one pass over a file of any format.
Result<GpuCode> find_gpu_code(zip::Reader& reader);

// Returns the processor in a name such as "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-", or "" if there is none.
std::string amd_processor(std::string_view target_id);

}  // namespace wheelmill::wheel
