// Decides which files an index lists, and in which sub-indexes.
//
// pip installs the highest version that fits its Python, and knows nothing about torch or CUDA. So each pair
// of a torch version and a CUDA version gets a sub-index, in which the highest version is the right one.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "index/sources.hpp"
#include "wheel/packaging/label.hpp"
#include "wheel/packaging/name.hpp"
#include "wheel/packaging/version.hpp"

namespace wheelmill::index {

struct Entry {
  File file;
  std::string sha256;
  std::string project;  // The normalized project name.
  wheel::Version version;

  // The remaining fields are set only for wheels.
  std::optional<wheel::Name> wheel;
  wheel::Label label;
  std::string requires_python;
  std::string metadata_sha256;
  // The metadata has a different name or version, so pip installs the file only by its URL.
  bool misnamed = false;
};

using Entries = std::vector<std::shared_ptr<const Entry>>;
using Projects = std::map<std::string, Entries, std::less<>>;

// The sub-index that lists every file.
inline constexpr std::string_view whole_index = "simple";

struct Catalog {
  std::map<std::string, std::shared_ptr<const Entry>, std::less<>> files;  // The key is the file name.
  std::map<std::string, Projects, std::less<>> indexes;
};

// Returns the most specific sub-index for a local version label, such as "cu128-torch2.9",
// "cu122-torch2.4-cxx11abifalse", "cpu" or "simple".
std::string index_of(const wheel::Label& label);

// Builds catalogs. A file is read again only when it has changed.
class CatalogBuilder {
 public:
  // Called once for each file that is skipped or that pip will reject.
  using Warn = std::function<void(const Error&)>;

  CatalogBuilder(Sources sources, Warn warn) : sources_(std::move(sources)), warn_(std::move(warn)) {}

  // Returns the catalog for the current state of the sources.
  Result<std::shared_ptr<const Catalog>> load();

 private:
  struct Known {
    File file;
    std::shared_ptr<const Entry> entry;  // Null for a skipped file.
  };

  Known read(const File& file) const;

  Sources sources_;
  Warn warn_;
  std::vector<File> listed_;
  std::map<std::string, Known> known_;  // The key is the file's path.
  std::shared_ptr<const Catalog> catalog_;
};

}  // namespace wheelmill::index
