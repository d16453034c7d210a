// Compares objects by their code, for `--verify-cache`.
//
// A cached object and a fresh one may come from different directories. So they can differ in bytes, such as
// debug information, that do not affect what the code does.
#pragma once

#include <string>
#include <string_view>

namespace wheelmill::compile {

// Returns a digest of an object's code, data, symbols and relocations, including GPU code. It leaves out the
// parts that may name a cell's directories: debug sections, file symbols and the labels of a fatbin. Anything
// other than a 64-bit ELF file is hashed byte for byte.
std::string code_digest(std::string_view object);

}  // namespace wheelmill::compile
