// Sets up a job's home, workspace and environment on Windows. This is the counterpart of isolation/place.hpp,
// which uses POSIX calls.
#pragma once

#include "agent/protocol/job_spec.hpp"
#include "base/error.hpp"

namespace wheelmill::agent {

// Paths are in the form "/C:/a".
struct WindowsLayout {
  std::string job;  // The job's own directory.
  // The rest outlive the job, as they do on a self-hosted runner.
  std::string tool_cache;
  std::string shared_tools;
  std::string objects;
  std::string ledger;
};

Result<JobPlace> set_up_windows_job(const JobSpec& spec, const WindowsLayout& layout);

}  // namespace wheelmill::agent
