// Classifies mangled C++ symbols: which ABI they use, and whether they belong to torch. The checks work on
// the mangled text, so only the symbols that are shown to the user need to be demangled.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace wheelmill::wheel {

// Returns true if the symbol uses libstdc++'s C++11 std::string, false for the old one, and otherwise
// nullopt.
std::optional<bool> cxx11_abi_of(std::string_view symbol);
// True if the symbol belongs to one of torch's namespaces or C interfaces.
bool is_torch_symbol(std::string_view symbol);
// True for the C functions that make up torch's stable ABI.
bool is_stable_torch_symbol(std::string_view symbol);
// True for a C++ symbol that does not belong to the standard library.
bool is_own_cxx_symbol(std::string_view symbol);
// Returns text such as "c10::Error::Error(c10::SourceLocation, std::string)".
std::string demangled(const std::string& symbol);

}  // namespace wheelmill::wheel
