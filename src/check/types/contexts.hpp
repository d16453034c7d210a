// The types of the contexts that a file's expressions see.
#pragma once

#include "check/outline.hpp"
#include "check/repository.hpp"
#include "check/types/types.hpp"

namespace wheelmill::check {

// Outside any job.
TypePointer contexts_of_file(const Outline& outline, Repository& repository);

// `of_file` with the job's `matrix`, `needs` and `steps`.
TypePointer contexts_of_job(const JobView& job, const Type& of_file, Repository& repository);

}  // namespace wheelmill::check
