// `wheelmill check`.
#include "cli/command.hpp"

namespace wheelmill::cli {

Command check_command() {
  return {"check", "Find mistakes without running anything", {}, []() -> Result<int> {
            return fail("this command is not supported");
          }};
}

}  // namespace wheelmill::cli
