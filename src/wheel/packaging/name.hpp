// A wheel's file name (PEP 427) and its compatibility tags (PEP 425).
#pragma once

#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::wheel {

// Each part as the file name spells it.
struct Name {
  std::string project;
  std::string version;  // With its local label, as in "2.8.3+cu12torch2.9".
  std::string build;    // Usually empty.
  Strings pythons;
  Strings abis;
  Strings platforms;

  bool operator==(const Name&) const = default;
};

// Takes a file's name, without directories.
Result<Name> parse_name(std::string_view file);
std::string to_file_name(const Name& name);

// Every "python-abi-platform" that the name stands for, in lower case.
Strings expand_tags(const Name& name);

// PEP 503's form, by which projects are compared: "Flash_Attn" is "flash-attn".
std::string normal_project(std::string_view project);

}  // namespace wheelmill::wheel
