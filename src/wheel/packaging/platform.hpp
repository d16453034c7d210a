// Platform tags (PEP 600 and 656, and macOS's), and what a wheel's binaries need of the system.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "wheel/binary/binary.hpp"
#include "wheel/packaging/version.hpp"

namespace wheelmill::wheel {

struct LinuxTag {
  std::string machine;
  std::optional<Series> glibc;  // The oldest that a manylinux tag promises to run on.
  std::optional<Series> musl;
};

// Nothing for a tag of another system, and for "any".
std::optional<LinuxTag> parse_linux_tag(std::string_view tag);

struct MacTag {
  Series macos;
  Strings machines;
};

std::optional<MacTag> parse_mac_tag(std::string_view tag);

// The newest version needed of each family of the system's: GLIBC, GLIBCXX, CXXABI and GCC.
using SystemNeeds = std::map<std::string, Version, std::less<>>;

SystemNeeds system_needs(const Binary& binary);
SystemNeeds system_needs(const std::vector<Binary>& binaries);
std::optional<Series> glibc_of(const SystemNeeds& needs);
// The oldest manylinux whose systems all have these versions. Nothing where they are newer than we know.
std::optional<Series> oldest_manylinux(const SystemNeeds& needs);

bool links_musl(const Binary& binary);

}  // namespace wheelmill::wheel
