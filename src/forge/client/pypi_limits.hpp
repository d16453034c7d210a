// Predicts which uploads PyPI would refuse. An upload cannot be undone, so a refusal in the middle of a push
// leaves a version with only some of its files. The rules are those of warehouse/forklift/legacy.py in PyPI's
// source.
#pragma once

#include <optional>
#include <vector>

#include "store/releases/releases.hpp"

namespace wheelmill::forge {

// A file that PyPI already has.
struct PypiFile {
  std::string name;
  std::string sha256;
  uint64_t size = 0;
  std::optional<int64_t> uploaded;  // In seconds since 1970.
};

using PypiFiles = std::vector<PypiFile>;

// Parses a project's page in the JSON form of PEP 691 and PEP 700.
Result<PypiFiles> parse_pypi_files(std::string_view page);
// `index` is a URL such as https://pypi.org/simple. A project that does not exist yet has no files.
Result<PypiFiles> fetch_pypi_files(const std::string& index, const std::string& project);

// Whether PyPI has this very file.
bool is_on_pypi(const store::Asset& file, const PypiFiles& existing);

// Returns one sentence for each reason why PyPI would refuse to add `uploads` to a project that has the files
// `existing`. `now` is in seconds since 1970.
Strings pypi_refusals(const std::vector<store::Package>& uploads, const PypiFiles& existing, int64_t now);

}  // namespace wheelmill::forge
