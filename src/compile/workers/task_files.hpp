// Packs the files of a task for the way between machines. They are compressed, and have a checksum.
#pragma once

#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::compile {

Result<std::string> pack_files(const Strings& contents);
// Fails unless there are exactly `count` files.
Result<Strings> unpack_files(std::string_view packed, size_t count);
// Unpacks the files into a directory. A name must not contain a slash.
Result<> write_packed_files(std::string_view packed, const std::string& directory, const Strings& names,
                            uint32_t mode = 0666);

bool is_plain_file_name(std::string_view name);

}  // namespace wheelmill::compile
