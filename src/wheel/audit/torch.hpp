// A build of torch, as an extension meets it. Nothing of it is run.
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

// Takes torch's wheel, its package's directory, a site-packages or a virtual environment.
Result<Torch> read_torch(const std::string& path);

}  // namespace wheelmill::wheel
