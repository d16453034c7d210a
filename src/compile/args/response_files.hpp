// Reads response files: gcc's and clang's @FILE, and nvcc's --options-file.
//
// The launcher reads each file once, and uses its words for both the key and the compile. So a file that
// changes meanwhile cannot cause a wrong entry. Compilers and their versions disagree on some quoting. A call
// with such a file is not cached, and the compiler reads the file itself.
#pragma once

#include <string>
#include <string_view>

#include "base/text.hpp"

namespace wheelmill::compile {

struct Expansion {
  Strings words;
  // Why the compiler may see other words. `words` is then only good enough to find the source files.
  std::string doubt;
};

enum class Quoting { gcc, nvcc };

// Splits the contents of one response file.
Expansion split_response_file(std::string_view text, Quoting quoting);

// Replaces each response file in a compiler's arguments by its words. A file that cannot be read, or that can
// be read only once, stays in the arguments.
Expansion expand_response_files(const Strings& words, Quoting quoting);

}  // namespace wheelmill::compile
