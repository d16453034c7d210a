// A bundle is what a remote store keeps for one source file: some values of the local cache, in one piece.
//
// GitHub allows few requests, so a file must cost one download and not one for each of its keys and phases.
// A change to the encoding changes the remote format, whose version is in remote/names.hpp.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "compile/storage/storage.hpp"

namespace wheelmill::compile {

using StorageAddress = std::pair<Section, std::string>;

// Leaves out the addresses that have no value.
std::string make_bundle(Storage& storage, const std::vector<StorageAddress>& addresses);

// Puts the bundle's values into the storage. Returns false, and puts nothing, if the bundle is malformed.
bool import_bundle(std::string_view bundle, Storage& storage);

}  // namespace wheelmill::compile
