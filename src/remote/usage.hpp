// What a build has done with its remote store, and the sentences that tell the user.
#pragma once

#include <cstdint>
#include <string>

#include "remote/policy.hpp"

namespace wheelmill::remote {

// The numbers count source files.
struct Usage {
  uint64_t cheap = 0;  // Not looked up, because they compile quickly.
  uint64_t looked_up = 0;
  uint64_t downloaded = 0;
  uint64_t waited = 0;      // Found claimed by another machine.
  uint64_t taken_over = 0;  // Compiled here after such a wait.
  uint64_t uploaded = 0;
  uint64_t not_uploaded = 0;
  uint64_t downloaded_bytes = 0;
  uint64_t uploaded_bytes = 0;
  uint64_t rate_limits = 0;
  bool waited_in_short_queue = false;  // A file waited, and the build had not started all other files.
  bool lacks_conditional_writes = false;
  std::string problem;  // The first failure.
};

// The one warning about a store.
std::string describe_problem(const std::string& url, const std::string& problem);

// The first line has the totals. The others explain anything that kept the build from sharing its work.
Strings describe_usage(const std::string& url, const Policy& policy, const Usage& usage);

}  // namespace wheelmill::remote
