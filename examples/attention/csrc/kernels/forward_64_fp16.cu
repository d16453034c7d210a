#include "../forward.cuh"

template cudaError_t attention::launch_forward<__half, 64>(const Problem&, cudaStream_t);
