// The interface between the PyTorch operator and the GPU kernels.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

namespace attention {

// One forward pass over contiguous arrays of shape [heads, length, head size].
struct Problem {
  const void* query;
  const void* key;
  const void* value;
  void* output;
  std::int64_t heads;  // Batch size times heads per batch entry.
  int query_length;
  int key_length;
  float scale;
  bool causal;
};

// Each pair of element type and head size is instantiated by its own file in kernels/.
template <typename Element, int HeadSize>
cudaError_t launch_forward(const Problem& problem, cudaStream_t stream);

}  // namespace attention
