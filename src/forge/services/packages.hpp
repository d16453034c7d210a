// Takes wheels and sdists into the local package index, by PyPI's rules.
#pragma once

#include "forge/server/forge_server.hpp"

namespace wheelmill::forge {

// Fills in the repository, and a missing project and version from the file's name. False when this run has
// sent other bytes under that name.
Result<bool> publish_package(const Publishing& publishing, store::Package package);

// Whether a workflow's address for uploads is that of an index other than PyPI, such as TestPyPI.
bool is_other_index(std::string_view url);

// Why PyPI itself would refuse a file. In a run these are no errors, since the workflow may mean another
// index.
Strings pypi_objections(const std::string& file, uint64_t size);

}  // namespace wheelmill::forge
