// Records the places where the preprocessor may have looked for a header, and checks them later.
//
// A compile that reads the same files can still give another object: a new header may hide one that is later
// in the search path, or change the answer of __has_include. So each name that any file asks for is tried in
// each directory of the search path. That is more places than the preprocessor tries, never fewer.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "compile/key/key.hpp"

namespace wheelmill::compile {

// What one directory holds of the names that were looked for.
struct DirectoryState {
  bool exists = false;
  Strings absent;
  Strings files;  // Apart from those whose contents are checked.
  Strings directories;

  static auto fields(auto& self) { return std::tie(self.exists, self.absent, self.files, self.directories); }
};

struct HeaderSearch {
  std::map<std::string, DirectoryState> directories;  // Each path ends with a slash.
  // Files that were found but not read, and that have the bytes of a file that was read. The preprocessor may
  // have skipped them for that reason.
  std::vector<Snapshot> copies;
};

// Fails if the places cannot be known, or if a file has changed since the key was made.
Result<HeaderSearch> record_header_search(const Plan& plan, const Key& key);

bool is_as_recorded(const std::string& directory, const DirectoryState& state);

// Whether the file may have changed after the time `since_ns`.
bool may_have_changed(const FileIdentity& identity, int64_t since_ns);

}  // namespace wheelmill::compile
