// Rules for a job's values that their shapes cannot express. They apply at load to values that are written
// out, and in planning to those that expressions give. Each takes a template and its value.
#pragma once

#include <vector>

#include "base/error.hpp"
#include "expr/value.hpp"
#include "workflow/yaml/template.hpp"

namespace wheelmill::workflow {

std::vector<Error> check_matrix(const Template& source, const json::Value& matrix);
Result<> check_runner_group(const Template& source, const json::Value& group);

}  // namespace wheelmill::workflow
