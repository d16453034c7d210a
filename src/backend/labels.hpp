// What a label promises on GitHub: a system, a glibc, a GPU.
#pragma once

#include "backend/runners.hpp"

namespace wheelmill::backend {

// One GPU, of the model that a label names if any does. Nothing when none speaks of GPUs.
std::optional<agent::GpuWish> gpu_asked_by(const Strings& labels);

// The runner's GPUs. Where it names no kind, they are of the labels' model.
agent::GpuWish gpus_for(const Offer& offer, const Strings& labels);

// How the place differs from what the labels promise.
Strings differences(const Strings& labels, const agent::JobPlace& place);

}  // namespace wheelmill::backend
