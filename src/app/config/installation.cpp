#include "app/config/installation.hpp"

#include "base/files.hpp"
#include "base/process.hpp"

namespace wheelmill::app {

Result<std::string> agent_directory() {
  return normal_path(parent_path(TRY(own_program())) + "/../" WHEELMILL_LIBEXEC);
}

}  // namespace wheelmill::app
