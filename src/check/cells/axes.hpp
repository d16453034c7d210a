// Finds which matrix keys (axes) hold the Python, torch, CUDA or ROCm version and the GPU architecture.
// Workflows do not declare this, so it is guessed from common names and values unless the user configures the
// names.
#pragma once

#include <optional>
#include <string>

#include "check/cells/versions.hpp"
#include "check/options.hpp"
#include "check/outline.hpp"

namespace wheelmill::check {

template <class T>
struct AxisValue {
  std::string key;  // For example "cuda", or "gpu.sm" for a key inside an object.
  T value;
};

struct Axes {
  std::optional<AxisValue<MinorVersion>> python;
  std::optional<AxisValue<MinorVersion>> torch;
  std::optional<AxisValue<GpuBuild>> gpu;
  bool gpu_names_an_index = false;  // The value looks like a torch index name: "cu117", "117" or "rocm6.1".
  std::optional<AxisValue<std::string>> arch;
};

Axes axes_of(const Cell& cell, const AxisNames& names);

// Returns the matrix values as text, without the keys that name a Python version. Cells that differ only in
// Python get the same text. Returns nullopt if no key names a Python version.
std::optional<std::string> matrix_without_python(const json::Value& matrix, const AxisNames& names);

// Returns the position of the key in the job's matrix, or the position of the matrix if the key is not found.
Span span_of_axis(const workflow::Job& job, const std::string& key);

}  // namespace wheelmill::check
