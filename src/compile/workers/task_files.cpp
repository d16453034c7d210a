#include "compile/workers/task_files.hpp"

#include <algorithm>

#include "base/codec.hpp"
#include "base/files.hpp"
#include "compile/storage/cache_files.hpp"

namespace wheelmill::compile {
namespace {

constexpr std::string_view checksum_name = "task files";

}  // namespace

Result<std::string> pack_files(const Strings& contents) {
  return pack(checksum_name, codec::encode(contents));
}

Result<Strings> unpack_files(std::string_view packed, size_t count) {
  auto contents = codec::decode<Strings>(unpack(checksum_name, packed).value_or(""));
  if (!contents || contents->size() != count) return fail("the files were damaged on their way");
  return *std::move(contents);
}

Result<> write_packed_files(std::string_view packed, const std::string& directory, const Strings& names,
                            uint32_t mode) {
  if (!std::ranges::all_of(names, is_plain_file_name)) return fail("a file of the task has an invalid name");
  const auto contents = TRY(unpack_files(packed, names.size()));
  for (size_t i = 0; i < names.size(); ++i)
    TRY(write_file(join_path(directory, names[i]), contents[i], mode));
  return {};
}

bool is_plain_file_name(std::string_view name) {
  return !name.empty() && !name.starts_with('.') && !name.contains('/') && !name.contains('\0');
}

}  // namespace wheelmill::compile
