#include "../forward.cuh"

template cudaError_t attention::launch_forward<float, 32>(const Problem&, cudaStream_t);
