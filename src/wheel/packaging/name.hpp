// Parses and builds a wheel's file name (PEP 427) and its compatibility tags (PEP 425).
#pragma once

#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::wheel {

// Each part keeps its original spelling, so that the same file name can be built again.
struct Name {
  std::string project;
  std::string version;  // Includes the local version label, as in "2.8.3+cu12torch2.9".
  std::string build;    // Usually empty.
  Strings pythons;
  Strings abis;
  Strings platforms;

  bool operator==(const Name&) const = default;
};

// `file` must not include a directory.
Result<Name> parse_name(std::string_view file);
std::string to_file_name(const Name& name);

// Returns every "python-abi-platform" combination in the name, in lower case.
Strings expand_tags(const Name& name);

// Normalises a project name for comparison, as in PEP 503: "Flash_Attn" becomes "flash-attn".
std::string normal_project(std::string_view project);

}  // namespace wheelmill::wheel
