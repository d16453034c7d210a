// The schemas of workflow and action files: every key that GitHub accepts, and the contexts that each key may
// use. They are plain data, so supporting a new key needs no change to the YAML reader.
#pragma once

#include "workflow/schema/shape.hpp"

namespace wheelmill::workflow {

const Shape& workflow_schema();
const Shape& action_schema();

}  // namespace wheelmill::workflow
