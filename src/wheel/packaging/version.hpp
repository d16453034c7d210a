// Versions and version specifiers, as PEP 440 has them.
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
  Strings local;  // In lower case, and numbers without leading zeros.

  // So 1.0 equals 1.0.0, and 1.0.dev1 < 1.0a1 < 1.0 < 1.0+cpu < 1.0.post1.
  std::weak_ordering operator<=>(const Version& other) const;
  bool operator==(const Version& other) const { return std::is_eq(*this <=> other); }
};

Result<Version> parse_version(std::string_view text);
// The normal form.
std::string to_text(const Version& version);

// Whether the version meets all of a list such as ">=3.9, !=3.10.*". Pre-releases count as any other.
Result<bool> satisfies(const Version& version, std::string_view specifiers);

}  // namespace wheelmill::wheel
