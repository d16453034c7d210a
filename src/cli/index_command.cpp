// `wheelmill index`.
#include "cli/command.hpp"

namespace wheelmill::cli {

Command index_command() {
  return {"index", "Write a pip index", {}, []() -> Result<int> {
            return fail("this command is not supported");
          }};
}

}  // namespace wheelmill::cli
