// Describes the text that cicc compiles, with and without the positions of its lines.
//
// A new torch version or an edited comment often only moves lines. cicc then makes the same PTX, so its key
// leaves the positions out where it can. But cicc's warnings and its stub still name lines. So each file's
// positions get a digest of their own, and a cached result records those of the files that it names.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compile/key/key.hpp"

namespace wheelmill::compile {

// The digests of some files' positions, by the files' indexes in a DeviceText.
using Positions = std::map<uint64_t, std::string>;

struct DeviceText {
  std::string digest;
  std::vector<NamedFile> files;
  // For each file, a digest of which lines of the text come from it, and of their line numbers. This is empty
  // if `digest` covers the positions.
  Strings positions;

  // Returns the positions of every file that `output` may name.
  Positions positions_named_in(std::string_view output) const;
  bool has_positions(const Positions& wanted) const;
};

// `text` is the output of `pass`. If the code can see the names of its files, the digest covers those names
// as `object_paths` gives them.
DeviceText text_with_positions(std::string_view text, const PassOutput& pass,
                               const PathMap& object_paths = {});
// Leaves out line markers, blank lines and file names. Returns nothing if the code may depend on them.
std::optional<DeviceText> text_without_positions(std::string_view text, const PassOutput& pass);

}  // namespace wheelmill::compile
