#include "compile/workers/tool_store.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>

#include "base/files.hpp"
#include "compile/hasher.hpp"
#include "compile/workers/task_files.hpp"

namespace wheelmill::compile {

constexpr size_t digest_length = 32;

std::string tool_digest(const ToolFiles& tool) {
  Hasher hasher;
  for (const auto& [name, digest] : tool) hasher.add(name).add(digest);
  return hasher.digest().substr(0, digest_length);
}

std::string ToolStore::directory_of(const ToolFiles& tool) const {
  return join_path(directory_, tool_digest(tool));
}

// The hashes are checked each time, because a node's temporary directory may have been cleaned in part.
bool ToolStore::has(const ToolFiles& tool) const {
  const auto directory = directory_of(tool);
  return utimensat(AT_FDCWD, directory.c_str(), nullptr, 0) == 0 &&
         std::ranges::all_of(tool, [&](const auto& file) {
           return is_plain_file_name(file.first) &&
                  hash::hash_file(join_path(directory, file.first)).value_or("") == file.second;
         });
}

Result<> ToolStore::add(const ToolFiles& tool, std::string_view packed) const {
  const auto contents = TRY(unpack_files(packed, tool.size()));
  const auto directory = directory_of(tool);
  TRY(make_directories(directory));
  for (size_t i = 0; i < tool.size(); ++i) {
    const auto& [name, digest] = tool[i];
    if (!is_plain_file_name(name) || hash::Sha256().add(contents[i]).hex() != digest)
      return fail("the tool changed while it was being sent");
    // On NFS, replacing a file would break a node that is running it.
    if (hash::hash_file(join_path(directory, name)).value_or("") != digest)
      TRY(write_file_atomically(join_path(directory, name), contents[i], 0700));
  }
  return {};
}

void ToolStore::remove_unused() const {
  constexpr int64_t month_ns = int64_t{30} * 86'400 * 1'000'000'000;
  for (const auto& name : list_directory(directory_).value_or(Strings{})) {
    const auto path = join_path(directory_, name);
    // The directory may have a user's own files too.
    if (name.size() != digest_length || name.find_first_not_of("0123456789abcdef") != std::string::npos)
      continue;
    if (const auto info = link_info(path); info && now_ns() - info->modified_ns > month_ns)
      best_effort(remove_tree(path));
  }
}

}  // namespace wheelmill::compile
