// Gives a job exclusive use of its GPUs and of the fixed ports of its containers. Each claim is a file lock,
// so it applies to all runs that share the cache directory, and is released even if its holder is killed.
#pragma once

#include <functional>
#include <stop_token>

#include "agent/outer/gpus.hpp"
#include "base/fd.hpp"

namespace wheelmill::agent {

struct Claims {
  std::vector<Gpu> gpus;
  std::vector<Fd> locks;
};

// Claims everything or nothing, so that two jobs cannot deadlock. Calls `tell` with what the job is waiting
// for.
Result<Claims> wait_for_claims(const JobSpec& spec, const std::function<void(const std::string&)>& tell,
                               const std::stop_token& stop);

}  // namespace wheelmill::agent
