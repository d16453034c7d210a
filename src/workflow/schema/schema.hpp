// The shapes of whole files: every key that GitHub accepts, and the contexts that each may use.
#pragma once

#include "workflow/schema/shape.hpp"

namespace wheelmill::workflow {

const Shape& workflow_schema();
const Shape& action_schema();

}  // namespace wheelmill::workflow
