// A Python environment, as far as it decides which wheel fits.
#pragma once

#include <optional>
#include <string>

#include "wheel/audit/torch.hpp"
#include "wheel/packaging/name.hpp"
#include "wheel/packaging/version.hpp"

namespace wheelmill::wheel {

struct Environment {
  Version python;
  std::string abi;  // Such as "cp312" or "cp313t".
  std::string machine;
  std::optional<Series> glibc;  // Nothing with musl.
  std::optional<Torch> torch;
};

// Asks a Python, given as a program or as a virtual environment's directory. It does not import torch.
Result<Environment> read_environment(const std::string& python);

// "Python 3.12.1 on x86_64 with glibc 2.36, torch 2.9.1+cu128 (CUDA 12.8, C++11 ABI)".
std::string to_text(const Environment& environment);

// How closely the name's best tag fits, greater being closer. The error says why none does.
Result<int> fit_of_tags(const Name& name, const Environment& environment);

}  // namespace wheelmill::wheel
