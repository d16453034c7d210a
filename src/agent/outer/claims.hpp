// Gives a job its GPUs, and the fixed ports of its services, to itself. The claims are file locks, so they
// hold among all runs that share the cache directory, and end with their holder.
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

// Takes all or nothing, so that two jobs cannot hold each other up. `tell` hears what it waits for.
Result<Claims> wait_for_claims(const JobSpec& spec, const std::function<void(const std::string&)>& tell,
                               const std::stop_token& stop);

}  // namespace wheelmill::agent
