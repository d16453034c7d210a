// What a C++ symbol's mangled name tells.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace wheelmill::wheel {

// Which of libstdc++'s two kinds of std::string it mentions, if any.
std::optional<bool> cxx11_abi_of(std::string_view symbol);
// Whether it is of a namespace or a C interface of torch's.
bool is_torch_symbol(std::string_view symbol);
// Whether it is one of the C functions that make up torch's stable ABI.
bool is_stable_torch_symbol(std::string_view symbol);
// Whether it is C++, and not the standard library's.
bool is_own_cxx_symbol(std::string_view symbol);
// Such as "c10::Error::Error(c10::SourceLocation, std::string)".
std::string demangled(const std::string& symbol);

}  // namespace wheelmill::wheel
