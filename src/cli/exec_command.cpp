// `wheelmill exec`.
#include "cli/command.hpp"

namespace wheelmill::cli {

Command exec_command() {
  return {"exec", "Run a build with the compile cache", {}, []() -> Result<int> {
            return fail("this command is not supported");
          }};
}

}  // namespace wheelmill::cli
