// Changes a wheel's local version label or tags. Renaming the file is not enough, because installers compare
// the name with the metadata, so this also rewrites METADATA, WHEEL, RECORD and the directory names.
#pragma once

#include <optional>
#include <string>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::wheel {

// An option that is not set keeps the value from the file name. So with no options, `retag` makes the
// contents match the file name.
struct RetagOptions {
  std::optional<std::string> local;  // The local version label. "" removes it.
  std::optional<std::string> build;
  std::string pythons;  // The three tags may be sets such as "py2.py3", as in a file name.
  std::string abis;
  std::string platforms;
  bool pin_torch = false;     // Require the torch series that the new local version label names.
  std::string torch_version;  // Require the series of this torch version. Overrides `pin_torch`.
  std::string directory;      // The output directory. Defaults to that of the original.
  bool force = false;         // Overwrite an existing file that has the new name.
  bool remove = false;        // Delete the original after the new wheel is complete.
};

struct Retagged {
  std::string path;
  std::string backup;  // The new path of the original, if the new wheel replaced it.
  Strings rehashed;    // The files that were wrong or missing in the old RECORD.
};

// The output is reproducible: the same input gives the same bytes. Fails if the wheel's data is damaged.
Result<Retagged> retag(const std::string& path, const RetagOptions& options);

}  // namespace wheelmill::wheel
