// Gives a wheel another name, inside as well as out.
#pragma once

#include <optional>
#include <string>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::wheel {

// What is left empty stays as the file name has it. So with nothing set, the contents are made to match that.
struct RetagOptions {
  std::optional<std::string> local;  // An empty one removes the label.
  std::optional<std::string> build;
  std::string pythons;  // Dotted sets, as in a file name.
  std::string abis;
  std::string platforms;
  bool pin_torch = false;     // Require the torch series that the new label names.
  std::string torch_version;  // Require the series of this torch, whatever `pin_torch` is.
  std::string directory;      // Where to write; by default beside the original.
  bool force = false;         // Replace another file of the new name.
  bool remove = false;        // The original, once the new wheel is whole.
};

struct Retagged {
  std::string path;
  std::string backup;  // Where the original went, if the new wheel took its name.
  Strings rehashed;    // The files that the old RECORD had wrong, or did not have.
};

// The same input gives the same bytes. A wheel with damaged data is refused.
Result<Retagged> retag(const std::string& path, const RetagOptions& options);

}  // namespace wheelmill::wheel
