// What a reused compile gives besides the object, with this cell's paths: messages and nvcc's dependencies.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "base/process.hpp"
#include "compile/args/call.hpp"
#include "compile/key/preprocessed.hpp"
#include "compile/storage/entry.hpp"

namespace wheelmill::compile {

// The paths that occur in the messages, by their place in the list.
std::map<uint64_t, std::string> files_named_in(std::string_view messages, std::span<const NamedFile> files);
// Replaces in one sweep, the longest path first, so that no replacement is replaced again.
std::string replace_paths(std::string_view messages, const StringMap& replacements);

// An entry for a compile that read these files, and its messages for a compile that reads those.
Entry make_entry(std::string object, const Captured& result, std::span<const NamedFile> files,
                 uint64_t milliseconds);
Captured replayed(const Entry& entry, std::span<const NamedFile> files);

// The make rule that nvcc writes for the call. It takes the files from line markers too.
std::string nvcc_dependencies(const Call& call, std::span<const NamedFile> files);

}  // namespace wheelmill::compile
