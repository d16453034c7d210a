// Recognises the libraries of CUDA and ROCm by their names, and tells which toolkit a name belongs to. A
// library's own version is not always the toolkit's: CUDA 12 has libcufft.so.11.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "wheel/packaging/label.hpp"

namespace wheelmill::wheel {

// The toolkits that have a library of some name.
struct Toolkits {
  Runtime runtime = Runtime::unknown;
  int oldest = 0;  // The range of major versions. Both are 0 if the name does not tell.
  int newest = 0;
  bool may_last = false;  // A toolkit that is newer than our data may still have this library.

  bool is_exact() const { return oldest != 0 && oldest == newest; }
  auto operator<=>(const Toolkits&) const = default;
};

// Takes a name such as libcublas.so.12, libcublas-1a2b3c4d.so.12 or cublas64_12.dll. Returns nullopt for a
// library that belongs to no toolkit, which includes those of the GPU driver.
std::optional<Toolkits> toolkits_of(std::string_view library);
// Whether the claimed toolkit may be one of `toolkits`.
bool fits(const Toolkits& toolkits, const Compute& claimed);
// Returns text such as "CUDA 13" or "CUDA 11 or 12".
std::string to_text(const Toolkits& toolkits);

// True for a library of CUDA, of ROCm or of a GPU driver.
bool is_gpu_library(std::string_view library);

}  // namespace wheelmill::wheel
