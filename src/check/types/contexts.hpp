// Builds the types of the contexts (`github`, `matrix`, `needs` and so on), so that rules can find unknown
// properties and wrong types. Some contexts differ between jobs, so there is a function for each level.
#pragma once

#include "check/outline.hpp"
#include "check/repository.hpp"
#include "check/types/types.hpp"

namespace wheelmill::check {

// Returns the contexts that are available outside any job.
TypePointer contexts_of_file(const Outline& outline, Repository& repository);

// Returns `of_file` with the job's `matrix`, `needs` and `steps` contexts added.
TypePointer contexts_of_job(const JobView& job, const Type& of_file, Repository& repository);

}  // namespace wheelmill::check
