// Reads what an extension needs to know about a torch build: its version, GPU runtime, C++ ABI and exported
// symbols. torch is never imported, so this also works on a torch wheel that is not installed.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "wheel/binary/binary.hpp"

namespace wheelmill::wheel {

struct Torch {
  std::string version;  // Such as "2.9.1+cu128".
  Compute compute;
  std::optional<bool> cxx11_abi;
  std::vector<Binary> libraries;
};

// `path` is a torch wheel, torch's package directory, a site-packages directory or a virtual environment.
Result<Torch> read_torch(const std::string& path);

}  // namespace wheelmill::wheel
