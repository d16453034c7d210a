// Comparing objects by what they will do.
#pragma once

#include <string>
#include <string_view>

namespace wheelmill::compile {

// A digest of an object's code, data, symbols and relocations, GPU code included. It leaves out what may
// name a cell's directories: debug sections, file symbols and the labels of a fatbin. Whatever is not a
// 64-bit ELF file counts byte for byte.
std::string code_digest(std::string_view object);

}  // namespace wheelmill::compile
