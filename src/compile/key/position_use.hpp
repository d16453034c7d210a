// Finds out whether C++ code can see its own line numbers or file names after preprocessing.
//
// It can do so with __builtin_LINE, __builtin_source_location and the like. A search for those names is not
// enough, because torch's headers and <source_location> contain them in every file. There they are only the
// default arguments of a function named `current`, and have no effect unless that function is called.
#pragma once

#include <string_view>

namespace wheelmill::compile {

// `code` is preprocessed text without line markers. The answer is true when in doubt.
bool asks_for_positions(std::string_view code);

}  // namespace wheelmill::compile
