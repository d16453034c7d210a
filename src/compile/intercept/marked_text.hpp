// Describes the text that cl.exe has preprocessed for cicc, without the directories of its files.
//
// cl.exe has no option that maps paths, so two Pythons give two texts: their `#line` markers differ, and so
// does each `__FILE__` in a header. The digest has each file's index and name in their place.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"

namespace wheelmill::compile {

struct MarkedFile {
  std::string marker;     // The path as its first marker has it, with doubled backslashes.
  std::string name;       // The file's name without its directory, in lower case.
  std::string spellings;  // Every form in which the text has the path.
};

struct MarkedText {
  std::string digest;
  std::vector<MarkedFile> files;  // In the order of their first markers.
};

MarkedText read_marked_text(std::string_view text);

// `path` is as in a marker.
MarkedFile marked_file(std::string_view path);

}  // namespace wheelmill::compile
