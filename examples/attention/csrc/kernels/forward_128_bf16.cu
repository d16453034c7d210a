#include "../forward.cuh"

template cudaError_t attention::launch_forward<__nv_bfloat16, 128>(const Problem&, cudaStream_t);
