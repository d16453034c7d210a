// Adds wheels and sdists to the local package index, following PyPI's rules. The upload API and the built-in
// publish action share this code.
#pragma once

#include "forge/server/forge_server.hpp"
#include "wheel/packaging/name.hpp"

namespace wheelmill::forge {

inline constexpr uint64_t default_pypi_file_limit = uint64_t{100} << 20;

// Parses the file name of a wheel or an sdist. For an sdist, the result has no tags.
Result<wheel::Name> parse_package_name(const std::string& file);

// Fills in the repository, and takes a missing project or version from the file name. Returns false if this
// run has already uploaded different contents under that name.
Result<bool> publish_package(const Publishing& publishing, store::Package package);

// Whether a workflow's upload URL belongs to an index other than PyPI, such as TestPyPI.
bool is_other_index(std::string_view url);

// Returns the reasons why the real PyPI would reject a file. They are not errors during a run, because the
// workflow may upload to another index.
Strings pypi_objections(const std::string& file, uint64_t size);

}  // namespace wheelmill::forge
