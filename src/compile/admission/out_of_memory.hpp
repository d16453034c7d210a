// Tells whether a compiler failed for lack of memory, in which case it is worth running again.
//
// A compiler driver exits with an ordinary error status when one of its tools is killed, so its messages are
// the only evidence.
#pragma once

#include "base/process.hpp"

namespace wheelmill::compile {

// Whether the result shows that the kernel killed the compiler, or refused to give it memory.
bool ran_out_of_memory(const Captured& result);

}  // namespace wheelmill::compile
