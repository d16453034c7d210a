// Registers tiny_attention::forward with PyTorch: checks the tensors, then picks a kernel.

#include <ATen/core/Tensor.h>
#include <ATen/ops/empty.h>
#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAGuard.h>
#include <c10/cuda/CUDAStream.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <torch/library.h>

#include "forward.h"
#include "forward_cpu.h"
#include "head_sizes.h"

namespace attention {
namespace {

// Leaves room in an int for the kernels to round a length up to whole tiles.
constexpr std::int64_t kMaxLength = 1 << 30;

void check_inputs(const at::Tensor& query, const at::Tensor& key, const at::Tensor& value) {
  for (const at::Tensor& tensor : {query, key, value}) {
    TORCH_CHECK_VALUE(tensor.dim() == 4, "expected [batch, heads, length, head size], got ", tensor.sizes());
    TORCH_CHECK_VALUE(tensor.size(2) <= kMaxLength, "a sequence is longer than ", kMaxLength);
    TORCH_CHECK_VALUE(tensor.scalar_type() == query.scalar_type() && tensor.device() == query.device(),
                      "query, key and value must have the same dtype and device");
  }
  TORCH_CHECK_VALUE(key.sizes() == value.sizes(), "key is ", key.sizes(), " but value is ", value.sizes());
  TORCH_CHECK_VALUE(
      query.size(0) == key.size(0) && query.size(1) == key.size(1) && query.size(3) == key.size(3), "query ",
      query.sizes(), " and key ", key.sizes(), " may differ only in length");
  TORCH_CHECK_VALUE(key.size(2) > 0, "there must be at least one key");
}

template <typename Element, int... Sizes>
void forward_gpu(const Problem& problem, std::int64_t head_size, std::integer_sequence<int, Sizes...>) {
  for (const auto& [size, launch] : {std::pair{Sizes, &launch_forward<Element, Sizes>}...}) {
    if (size == head_size) {
      C10_CUDA_CHECK(launch(problem, c10::cuda::getCurrentCUDAStream()));
      return;
    }
  }
  TORCH_CHECK_VALUE(false, "no GPU kernel for head size ", head_size, "; there are kernels for ",
                    c10::IntArrayRef({Sizes...}));
}

template <typename CpuElement, typename GpuElement>
void forward_on(c10::Device device, const Problem& problem, std::int64_t head_size) {
  if (device.is_cuda()) {
    const c10::cuda::CUDAGuard guard(device);
    forward_gpu<GpuElement>(problem, head_size, HeadSizes{});
  } else {
    forward_cpu<CpuElement>(problem, head_size);
  }
}

at::Tensor forward(const at::Tensor& query, const at::Tensor& key, const at::Tensor& value, bool causal,
                   std::optional<double> scale) {
  check_inputs(query, key, value);
  at::Tensor output = at::empty(query.sizes(), query.options());
  if (output.numel() == 0) return output;

  const at::Tensor dense_query = query.contiguous();
  const at::Tensor dense_key = key.contiguous();
  const at::Tensor dense_value = value.contiguous();
  const std::int64_t head_size = query.size(3);
  const Problem problem{
      dense_query.const_data_ptr(),
      dense_key.const_data_ptr(),
      dense_value.const_data_ptr(),
      output.mutable_data_ptr(),
      query.size(0) * query.size(1),
      static_cast<int>(query.size(2)),
      static_cast<int>(key.size(2)),
      static_cast<float>(scale.value_or(1.0 / std::sqrt(head_size))),
      causal,
  };
  switch (query.scalar_type()) {
    case at::kFloat: forward_on<float, float>(query.device(), problem, head_size); break;
    case at::kHalf: forward_on<at::Half, __half>(query.device(), problem, head_size); break;
    case at::kBFloat16: forward_on<at::BFloat16, __nv_bfloat16>(query.device(), problem, head_size); break;
    default: TORCH_CHECK_VALUE(false, "expected float32, float16 or bfloat16, got ", query.scalar_type());
  }
  return output;
}

}  // namespace

TORCH_LIBRARY(tiny_attention, library) {
  library.def("forward(Tensor query, Tensor key, Tensor value, bool causal, float? scale) -> Tensor");
  library.impl("forward", c10::DispatchKey::CPU, &forward);
  library.impl("forward", c10::DispatchKey::CUDA, &forward);
}

}  // namespace attention
