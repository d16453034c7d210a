// Parses and compares Python package versions and version specifiers. It follows PEP 440, so that wheelmill
// orders versions as pip does.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::wheel {

struct Version {
  int64_t epoch = 0;
  std::vector<int64_t> release;
  std::optional<std::pair<std::string, int64_t>> pre;  // "a", "b" or "rc", and its number.
  std::optional<int64_t> post;
  std::optional<int64_t> dev;
  Strings local;  // The segments of the local version label, in lower case and without leading zeros.

  // For example, 1.0 equals 1.0.0, and 1.0.dev1 < 1.0a1 < 1.0 < 1.0+cpu < 1.0.post1.
  std::weak_ordering operator<=>(const Version& other) const;
  bool operator==(const Version& other) const { return std::is_eq(*this <=> other); }
};

Result<Version> parse_version(std::string_view text);
// Returns the normalised form.
std::string to_text(const Version& version);

// Whether the version meets every specifier in a list such as ">=3.9, !=3.10.*". Pre-releases are not
// excluded.
Result<bool> satisfies(const Version& version, std::string_view specifiers);

}  // namespace wheelmill::wheel
