// The summary of the compiles of a build that runs outside a workflow.
#pragma once

#include "base/text.hpp"
#include "compile/record.hpp"

namespace wheelmill::compile {

// `store_lines` describe the remote store, and are empty without one.
std::string describe_compiles(const std::vector<Record>& records, const Strings& store_lines,
                              const Strings& other_lines = {});

}  // namespace wheelmill::compile
