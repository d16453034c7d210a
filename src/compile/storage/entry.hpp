// The cached result of a successful compile, or of one phase of it.
//
// Entries are stored in the form of base/codec.hpp, so a change to these fields changes the cache's format.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>

namespace wheelmill::compile {

struct Entry {
  std::string object;
  std::string output;  // What the compiler wrote to standard output.
  std::string error;   // What the compiler wrote to standard error.
  // The paths that occur in `output` and `error`, by their index in the key's list of files. A cache hit
  // replaces them with its own paths.
  std::map<uint64_t, std::string> named_files;
  uint64_t milliseconds = 0;  // The CPU time of the compile.
  // For nvcc: the absolute path of the source, which nvcc has hashed into symbol names.
  std::string origin;

  bool operator==(const Entry&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.object, self.output, self.error, self.named_files, self.milliseconds, self.origin);
  }
};

}  // namespace wheelmill::compile
