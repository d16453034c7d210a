// What a reused compile gives besides the object, with this cell's paths: messages and nvcc's dependencies.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "base/text.hpp"
#include "compile/call.hpp"
#include "compile/preprocessed.hpp"

namespace wheelmill::compile {

// The paths that occur in the messages, by their place in the list.
std::map<uint64_t, std::string> files_named_in(std::string_view messages, std::span<const NamedFile> files);
// Replaces in one sweep, the longest path first, so that no replacement is replaced again.
std::string replace_paths(std::string_view messages, const StringMap& replacements);

// The make rule that nvcc writes for the call. It takes the files from line markers too.
std::string nvcc_dependencies(const Call& call, std::span<const NamedFile> files);

}  // namespace wheelmill::compile
