// What an index lists, and in which of its sub-indexes.
//
// pip takes the greatest version that fits its Python, and knows nothing of torch or CUDA. So each pair of
// those has a sub-index, in which the greatest version is the right one.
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
  std::string project;  // In its normal form.
  wheel::Version version;

  // The rest is for wheels.
  std::optional<wheel::Name> wheel;
  wheel::Label label;
  std::string requires_python;
  std::string metadata_sha256;
  bool misnamed = false;  // Its metadata has another name or version, so pip takes it only by its address.
};

using Entries = std::vector<std::shared_ptr<const Entry>>;
using Projects = std::map<std::string, Entries, std::less<>>;

// The sub-index that has every file.
inline constexpr std::string_view whole_index = "simple";

struct Catalog {
  std::map<std::string, std::shared_ptr<const Entry>, std::less<>> files;  // By name.
  std::map<std::string, Projects, std::less<>> indexes;
};

// The most exact sub-index of a label: "cu128-torch2.9", "cu122-torch2.4-cxx11abifalse", "cpu" or "simple".
std::string index_of(const wheel::Label& label);

// Reads each file once for as long as it stays the same.
class Cataloguer {
 public:
  // Told once of each file that is left out, or that pip will refuse.
  using Warn = std::function<void(const Error&)>;

  Cataloguer(Sources sources, Warn warn) : sources_(std::move(sources)), warn_(std::move(warn)) {}

  // As the sources are now.
  Result<std::shared_ptr<const Catalog>> load();

 private:
  struct Known {
    File file;
    std::shared_ptr<const Entry> entry;  // Null for a file that is left out.
  };

  Known read(const File& file) const;

  Sources sources_;
  Warn warn_;
  std::vector<File> listed_;
  std::map<std::string, Known> known_;  // By path.
  std::shared_ptr<const Catalog> catalog_;
};

}  // namespace wheelmill::index
