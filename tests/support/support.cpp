#include "support/support.hpp"

namespace wheelmill {

std::optional<std::string> shared_path(const std::string& relative) {
  auto path = join_path(WHEELMILL_SOURCE_DIR "/../shared", relative);
  if (!file_info(path)) return std::nullopt;
  return path;
}

}  // namespace wheelmill
