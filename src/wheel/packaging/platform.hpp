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

  // The processor as Binary::machine spells it.
  std::string elf_machine() const { return machine.starts_with("armv") ? "armv7l" : machine; }
};

// Returns nullopt for "any", and for a tag of another operating system.
std::optional<LinuxTag> parse_linux_tag(std::string_view tag);
bool is_only_for_musl(const Strings& platforms);
// Whether every system of the tag has the library. A plain linux tag promises nothing, and gets the libraries
// of both the newest manylinux and musllinux.
bool is_system_library(const LinuxTag& tag, std::string_view library);

struct MacTag {
  Series macos;
  Strings machines;
};

std::optional<MacTag> parse_mac_tag(std::string_view tag);

// The newest required symbol version in each family of system libraries: GLIBC, GLIBCXX, CXXABI, GCC and
// ZLIB.
using SystemNeeds = std::map<std::string, Version, std::less<>>;

SystemNeeds system_needs(const Binary& binary);
SystemNeeds system_needs(const std::vector<Binary>& binaries);
std::optional<Series> glibc_of(const SystemNeeds& needs);
// Returns the oldest manylinux version whose systems all provide `needs`, or nullopt if no known policy does.
std::optional<Series> oldest_manylinux(const SystemNeeds& needs);

bool links_musl(const Binary& binary);

}  // namespace wheelmill::wheel
