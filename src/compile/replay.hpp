// Recreates what a compile outputs besides its object: its messages, and nvcc's dependency file.
//
// These contain paths. A cache hit must show the paths of the cell that uses it, not those of the cell that
// compiled it.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "base/process.hpp"
#include "compile/args/call.hpp"
#include "compile/key/preprocessed.hpp"
#include "compile/replace_paths.hpp"
#include "compile/storage/entry.hpp"

namespace wheelmill::compile {

// Returns the paths that occur in the messages, by their index in `files`.
std::map<uint64_t, std::string> files_named_in(std::string_view messages, std::span<const NamedFile> files);

// `make_entry` takes the files that the original compile read. `replayed` takes the files that the current
// compile reads, and returns the entry's messages with those paths.
Entry make_entry(std::string object, const Captured& result, std::span<const NamedFile> files,
                 uint64_t milliseconds);
Captured replayed(const Entry& entry, std::span<const NamedFile> files);

// Returns the make rule that nvcc would write for the call. nvcc also takes its list of files from the
// preprocessor's line markers.
std::string nvcc_dependencies(const Call& call, std::span<const NamedFile> files);

}  // namespace wheelmill::compile
