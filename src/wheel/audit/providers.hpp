// Decides who installs a library that a Linux wheel needs but does not contain.
#pragma once

#include <string_view>

#include "wheel/audit/torch.hpp"
#include "wheel/packaging/name.hpp"
#include "wheel/packaging/package.hpp"

namespace wheelmill::wheel {

enum class Provider {
  none,
  system,       // Every system that the platform tag stands for has the library.
  torch,        // `import torch` loads it.
  gpu_toolkit,  // It is a part of CUDA, ROCm or the GPU driver.
  requirement,  // The wheel requires a package that is named after it.
};

// Returns "" for `none`.
std::string to_text(Provider provider);

class Providers {
 public:
  // `torch` may be null.
  Providers(const Name& name, const Package& package, const Contents& contents, const Torch* torch);

  Provider of(std::string_view library) const;
  // Whether the wheel requires a package other than torch.
  bool has_other_requirements() const { return !requirements_.empty(); }

 private:
  bool is_of_torch(std::string_view library) const;
  bool is_of_requirement(std::string_view library) const;

  const Name& name_;
  const Torch* torch_;
  bool uses_torch_;
  Strings requirements_;
};

// Whether the name has the hash that marks a bundled library, as in libgomp-a34b3233.so.1 or
// libz.622bbd06.so.1.
bool has_bundled_name(std::string_view library);

}  // namespace wheelmill::wheel
