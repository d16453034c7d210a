// Saves the wheels of a job that did not succeed.
//
// A job may fail its tests after hours of building, before it has uploaded its wheel. The job's directory is
// too large to keep for long, so only the wheels are copied into the run's directory.
#pragma once

#include "run/job/job_session.hpp"
#include "run/log/job_log.hpp"

namespace wheelmill::run {

// Copies each wheel in the job's workspace, unless the same file is already stored elsewhere. Tells the user
// where the copies are, and warns if one cannot be made.
void save_wheels(const Shared& shared, JobSession& session, JobLog& log);

}  // namespace wheelmill::run
