// `wheelmill serve`.
#include "cli/command.hpp"

namespace wheelmill::cli {

Command serve_command() {
  return {"serve", "Serve a pip index", {}, []() -> Result<int> {
            return fail("this command is not supported");
          }};
}

}  // namespace wheelmill::cli
