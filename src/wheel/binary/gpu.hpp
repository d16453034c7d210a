// GPU architectures: those that code was compiled for, and whether it runs on a given GPU.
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
  std::string name;  // NVIDIA's suffix "a" or "f", or AMD's whole name.

  auto operator<=>(const GpuTarget&) const = default;
};

using GpuTargets = std::set<GpuTarget>;

// "sm_90a", "compute_90", "lto_90", "gfx942".
std::string to_text(const GpuTarget& target);
Strings names_of(const GpuTargets& targets);

// Reads lists as TORCH_CUDA_ARCH_LIST, CMake and nvcc spell them: "8.0;9.0a+PTX", "80-real", "sm_90,gfx942".
Result<GpuTargets> parse_gpu_targets(const Strings& lists);

enum class Coverage { none, compiled_on_load, native };

// How well `present` serves the GPU that `wanted` names. SASS runs on later GPUs of its major version, and
// PTX on all later ones; code with the suffix "a" only on its own.
Coverage coverage(const GpuTargets& present, const GpuTarget& wanted);

struct GpuCode {
  GpuTargets targets;
  int ptx_version = 0;  // The major version of the newest PTX.
};

// Finds NVIDIA's fatbins and clang's offload bundles in one pass, whatever format holds them.
Result<GpuCode> find_gpu_code(zip::Reader& reader);

// The processor in a name such as "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-"; empty where there is none.
std::string amd_processor(std::string_view target_id);

}  // namespace wheelmill::wheel
