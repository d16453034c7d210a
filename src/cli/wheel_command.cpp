// `wheelmill wheel`.
#include "cli/command.hpp"

namespace wheelmill::cli {

Command wheel_command() {
  return {"wheel", "Look inside, judge or rename a wheel", {}, []() -> Result<int> {
            return fail("this command is not supported");
          }};
}

}  // namespace wheelmill::cli
