// Checks on a job's values that the schema cannot express. They are separate from the loader because they run
// at two times: on literal values during loading, and on the results of expressions during planning. Each
// function takes the evaluated value, and the template that gives errors their position.
#pragma once

#include <vector>

#include "base/error.hpp"
#include "expr/value.hpp"
#include "workflow/yaml/template.hpp"

namespace wheelmill::workflow {

std::vector<Error> check_matrix(const Template& source, const json::Value& matrix);
Result<> check_runner_group(const Template& source, const json::Value& group);

}  // namespace wheelmill::workflow
