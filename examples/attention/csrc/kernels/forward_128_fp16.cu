#include "../forward.cuh"

template cudaError_t attention::launch_forward<__half, 128>(const Problem&, cudaStream_t);
