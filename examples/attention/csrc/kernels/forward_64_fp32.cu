#include "../forward.cuh"

template cudaError_t attention::launch_forward<float, 64>(const Problem&, cudaStream_t);
