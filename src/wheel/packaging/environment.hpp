// Describes the properties of a Python environment that decide which wheels it can use. They are read by
// running the interpreter once, without importing torch, which is slow and can fail.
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
  std::optional<Series> glibc;  // Not set on a musl system.
  std::optional<Torch> torch;
};

// `python` is the interpreter, or the directory of a virtual environment.
Result<Environment> read_environment(const std::string& python);

// Returns text such as "Python 3.12.1 on x86_64 with glibc 2.36, torch 2.9.1+cu128 (CUDA 12.8, C++11 ABI)".
std::string to_text(const Environment& environment);

// Scores the wheel's best matching tag; a higher score is a closer match. If no tag matches, the error says
// why.
Result<int> fit_of_tags(const Name& name, const Environment& environment);

}  // namespace wheelmill::wheel
