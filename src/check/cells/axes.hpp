// Recognises a wheel matrix's axes by their usual names and values.
#pragma once

#include <optional>
#include <string>

#include "check/cells/versions.hpp"
#include "check/options.hpp"
#include "check/outline.hpp"

namespace wheelmill::check {

template <class T>
struct AxisValue {
  std::string key;  // "cuda", or "gpu.sm" for one in an object.
  T value;
};

struct Axes {
  std::optional<AxisValue<MinorVersion>> python;
  std::optional<AxisValue<MinorVersion>> torch;
  std::optional<AxisValue<GpuBuild>> gpu;
  bool gpu_names_an_index = false;  // It is written as torch's indexes are: "cu117", "117" or "rocm6.1".
  std::optional<AxisValue<std::string>> arch;
};

Axes axes_of(const Cell& cell, const AxisNames& names);

// The same for cells that differ only in Python: the matrix as text, less each key that names a Python.
// Nothing when it has no such key.
std::optional<std::string> matrix_without_python(const json::Value& matrix, const AxisNames& names);

// Where the matrix has a key, or else where the matrix is.
Span span_of_axis(const workflow::Job& job, const std::string& key);

}  // namespace wheelmill::check
