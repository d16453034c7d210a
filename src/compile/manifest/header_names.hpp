// Finds the headers that a source file may ask for, without running the preprocessor.
//
// The preprocessor reports the files that it read, but not the names that it looked for. Those are needed to
// notice a new file that the preprocessor would now find. So the file's bytes are searched for #include and
// __has_include, in every branch of every #if. A name too many costs only a little time.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::compile {

struct HeaderNames {
  std::set<std::string> quoted;  // These are looked for next to the file first.
  std::set<std::string> angled;
  // A name that passes through a macro on its way to __has_include is right only if none of its words is a
  // macro.
  std::set<std::string> expandable_words;
  Strings macros;                     // Those without parameters that the file defines.
  bool has_computed_include = false;  // As in #include MACRO.
  bool is_read_once = false;          // The file has #pragma once.
};

// Fails if the file may depend on another in a way that the names do not show, as with __has_include(MACRO).
Result<HeaderNames> find_header_names(std::string_view source);

}  // namespace wheelmill::compile
