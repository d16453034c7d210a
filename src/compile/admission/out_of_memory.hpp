// Telling a compiler that ran out of memory from one that found an error. The first is worth running again.
#pragma once

#include "base/process.hpp"

namespace wheelmill::compile {

// Whether a compiler's failure says that the kernel killed it, or refused it memory.
bool ran_out_of_memory(const Captured& result);

}  // namespace wheelmill::compile
