#include "../forward.cuh"

template cudaError_t attention::launch_forward<__half, 32>(const Problem&, cudaStream_t);
