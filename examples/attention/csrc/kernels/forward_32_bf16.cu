#include "../forward.cuh"

template cudaError_t attention::launch_forward<__nv_bfloat16, 32>(const Problem&, cudaStream_t);
