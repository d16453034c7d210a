// Looks in a compiled object for traces of Python's headers that the check of the text cannot see.
#pragma once

#include <string>
#include <string_view>

namespace wheelmill::compile {

// Returns why the object may differ between Pythons, or an empty string.
std::string python_trace_in(std::string_view object, bool is_from_nvcc);

}  // namespace wheelmill::compile
