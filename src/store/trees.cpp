#include "store/trees.hpp"

#include <unistd.h>

#include <filesystem>

#include "base/files.hpp"

namespace wheelmill::store {

Result<> copy_tree(const std::string& from, const std::string& to, Copy how) {
  if (is_directory(from)) {
    TRY(make_directories(to));
    for (const auto& name : TRY(list_directory(from)))
      TRY(copy_tree(join_path(from, name), join_path(to, name), how));
    return {};
  }
  if (how == Copy::hard_link && link(from.c_str(), to.c_str()) == 0) return {};
  std::error_code error;
  std::filesystem::copy_file(from, to, std::filesystem::copy_options::overwrite_existing, error);
  if (error) return fail("cannot copy {} to {}: {}", from, to, error.message());
  return {};
}

}  // namespace wheelmill::store
