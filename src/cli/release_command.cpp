// `wheelmill release`.
#include "cli/command.hpp"

namespace wheelmill::cli {

Command release_command() {
  return {"release", "List and publish local releases", {}, []() -> Result<int> {
            return fail("this command is not supported");
          }};
}

}  // namespace wheelmill::cli
