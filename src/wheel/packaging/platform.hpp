// Parses platform tags (PEP 600, PEP 656 and macOS), and finds which system library versions a wheel's
// binaries need. The audit compares the two.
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
  std::optional<Series> glibc;  // The oldest glibc that a manylinux tag promises to support.
  std::optional<Series> musl;
};

// Returns nullopt for "any", and for a tag of another operating system.
std::optional<LinuxTag> parse_linux_tag(std::string_view tag);

struct MacTag {
  Series macos;
  Strings machines;
};

std::optional<MacTag> parse_mac_tag(std::string_view tag);

// The newest required symbol version in each family of system libraries: GLIBC, GLIBCXX, CXXABI and GCC.
using SystemNeeds = std::map<std::string, Version, std::less<>>;

SystemNeeds system_needs(const Binary& binary);
SystemNeeds system_needs(const std::vector<Binary>& binaries);
std::optional<Series> glibc_of(const SystemNeeds& needs);
// Returns the oldest manylinux version whose systems all provide `needs`, or nullopt if no known policy does.
std::optional<Series> oldest_manylinux(const SystemNeeds& needs);

bool links_musl(const Binary& binary);

}  // namespace wheelmill::wheel
