// Lists the files for an index. They come from directories or from what runs have published, and both kinds
// are returned in the same form.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::index {

struct Sources {
  // Files, or directories to search recursively. If empty, the local releases and package uploads are used.
  Strings paths;
  std::string releases_directory;
  // Without `paths`, these two fields filter the local releases. With `paths`, they say which release the
  // files belong to.
  std::string repository;
  Strings tags;
  // Chooses among projects without an origin that are all called `repository`. Empty means any of them.
  std::string project_directory;
};

// A wheel or an sdist.
struct File {
  std::string name;
  std::string path;
  uint64_t size = 0;
  int64_t modified_ns = 0;
  std::string sha256;  // Empty if the hash is not known yet.
  std::string repository;
  std::string tag;            // Empty if the file does not belong to a release.
  bool has_metadata = false;  // Whether NAME.metadata is published next to the file.

  bool operator==(const File&) const = default;
};

// Files of newer releases come first. The same file name may appear more than once.
Result<std::vector<File>> list_files(const Sources& sources);

}  // namespace wheelmill::index
