// Interprets what a runner label implies on GitHub: an operating system, a glibc version or a GPU. A job may
// run on a different kind of machine here, and the user must be told about the difference.
#pragma once

#include "backend/runners.hpp"

namespace wheelmill::backend {

// Requests one GPU, of a specific model if a runner label names one. Returns nullopt if no label mentions
// GPUs.
std::optional<agent::GpuRequest> gpu_asked_by(const Strings& labels);

// Returns the GPUs to request. If the runner's settings name no model or architecture, the model comes from
// the runner labels.
agent::GpuRequest gpus_for(const Offer& offer, const Strings& labels);

// Returns a note for each way in which the job's machine differs from what the runner labels imply.
Strings differences(const Strings& labels, const agent::JobPlace& place);

}  // namespace wheelmill::backend
