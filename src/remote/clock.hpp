// The time in seconds, for intervals only. Machines never compare their clocks.
#pragma once

#include <chrono>

namespace wheelmill::remote {

inline double now_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace wheelmill::remote
