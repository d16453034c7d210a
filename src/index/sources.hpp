// Where an index's files come from: directories, or what runs have published.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::index {

struct Sources {
  Strings paths;  // Files, and directories at any depth. Without any, the local releases and package uploads.
  std::string releases_directory;
  // These two select among the local releases, or say which release the paths belong to.
  std::string repository;
  Strings tags;
};

// A wheel or an sdist.
struct File {
  std::string name;
  std::string path;
  uint64_t size = 0;
  int64_t modified_ns = 0;
  std::string sha256;  // Where it is known already.
  std::string repository;
  std::string tag;            // Empty for a file of no release.
  bool has_metadata = false;  // NAME.metadata is published beside it.

  bool operator==(const File&) const = default;
};

// Of the releases, the newest comes first. A name may be there twice.
Result<std::vector<File>> list_files(const Sources& sources);

}  // namespace wheelmill::index
