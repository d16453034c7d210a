// Fused attention: softmax(scale * Q K^T) V without ever storing the score matrix.
//
// A block walks over the keys one tile at a time. For each query it keeps the largest score so far,
// the sum of exponentials and the weighted sum of values, and rescales both sums when the largest
// score grows (online softmax). A warp owns a few queries. Its lanes take one key each for the
// scores, then a slice of the head each for the weighted sum. All arithmetic is in float.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <math_constants.h>

#include <climits>

#include "forward.h"

namespace attention {

constexpr int kLanes = 32;
constexpr unsigned kAllLanes = 0xffffffffU;
constexpr int kWarps = 4;
constexpr int kThreads = kWarps * kLanes;
constexpr int kQueriesPerWarp = 4;
constexpr int kQueriesPerBlock = kWarps * kQueriesPerWarp;
constexpr int kKeysPerTile = kLanes;

__device__ inline float warp_max(float x) {
#pragma unroll
  for (int distance = kLanes / 2; distance > 0; distance /= 2) {
    x = fmaxf(x, __shfl_xor_sync(kAllLanes, x, distance));
  }
  return x;
}

__device__ inline float warp_sum(float x) {
#pragma unroll
  for (int distance = kLanes / 2; distance > 0; distance /= 2) {
    x += __shfl_xor_sync(kAllLanes, x, distance);
  }
  return x;
}

// PyTorch's build flags switch off the implicit conversions of the 16-bit types.
__device__ inline float widen(float x) { return x; }
__device__ inline float widen(__half x) { return __half2float(x); }
__device__ inline float widen(__nv_bfloat16 x) { return __bfloat162float(x); }
__device__ inline void store(float& to, float x) { to = x; }
__device__ inline void store(__half& to, float x) { to = __float2half(x); }
__device__ inline void store(__nv_bfloat16& to, float x) { to = __float2bfloat16(x); }

// Copies the rows from `first` on into `tile`. Rows past `length` become zero.
template <int HeadSize, typename Element, int Rows, int Stride>
__device__ void load_tile(float (&tile)[Rows][Stride], const Element* rows, int first, int length) {
#pragma unroll
  for (int base = 0; base < Rows * HeadSize; base += kThreads) {
    const int row = (base + threadIdx.x) / HeadSize;
    const int column = (base + threadIdx.x) % HeadSize;
    const std::int64_t source = first + row;
    tile[row][column] = source < length ? widen(rows[source * HeadSize + column]) : 0.0F;
  }
}

template <typename Element, int HeadSize, bool Causal>
__global__ __launch_bounds__(kThreads) void forward_kernel(Problem problem, int blocks_per_head) {
  static_assert(HeadSize % kLanes == 0);
  constexpr int kColumnsPerLane = HeadSize / kLanes;

  __shared__ float queries[kQueriesPerBlock][HeadSize];
  // The padding puts the lanes' keys into different memory banks.
  __shared__ float keys[kKeysPerTile][HeadSize + 1];
  __shared__ float values[kKeysPerTile][HeadSize];

  const int lane = threadIdx.x % kLanes;
  const int warp_row = threadIdx.x / kLanes * kQueriesPerWarp;
  const int first_query = blockIdx.x % blocks_per_head * kQueriesPerBlock;
  const std::int64_t head = blockIdx.x / blocks_per_head;
  const std::int64_t query_offset = head * problem.query_length * HeadSize;
  const std::int64_t key_offset = head * problem.key_length * HeadSize;
  const auto* query = static_cast<const Element*>(problem.query) + query_offset;
  const auto* key = static_cast<const Element*>(problem.key) + key_offset;
  const auto* value = static_cast<const Element*>(problem.value) + key_offset;
  auto* output = static_cast<Element*>(problem.output) + query_offset;

  float largest[kQueriesPerWarp];
  float total[kQueriesPerWarp] = {};
  float weighted[kQueriesPerWarp][kColumnsPerLane] = {};
#pragma unroll
  for (int row = 0; row < kQueriesPerWarp; ++row) largest[row] = -CUDART_INF_F;

  load_tile<HeadSize>(queries, query, first_query, problem.query_length);
  const int key_end = Causal ? min(problem.key_length, first_query + kQueriesPerBlock) : problem.key_length;

  for (int first_key = 0; first_key < key_end; first_key += kKeysPerTile) {
    load_tile<HeadSize>(keys, key, first_key, key_end);
    load_tile<HeadSize>(values, value, first_key, key_end);
    __syncthreads();

#pragma unroll
    for (int row = 0; row < kQueriesPerWarp; ++row) {
      float dot = 0.0F;
#pragma unroll
      for (int column = 0; column < HeadSize; ++column) {
        dot += queries[warp_row + row][column] * keys[lane][column];
      }
      const int position = first_key + lane;
      const bool visible = position < key_end && (!Causal || position <= first_query + warp_row + row);
      const float score = visible ? dot * problem.scale : -CUDART_INF_F;

      // Every query sees key 0, so the new maximum is finite from the first tile on.
      const float new_largest = fmaxf(largest[row], warp_max(score));
      const float rescale = expf(largest[row] - new_largest);
      const float weight = expf(score - new_largest);
      largest[row] = new_largest;
      total[row] = total[row] * rescale + warp_sum(weight);

#pragma unroll
      for (int slice = 0; slice < kColumnsPerLane; ++slice) weighted[row][slice] *= rescale;
#pragma unroll
      for (int other = 0; other < kKeysPerTile; ++other) {
        const float other_weight = __shfl_sync(kAllLanes, weight, other);
#pragma unroll
        for (int slice = 0; slice < kColumnsPerLane; ++slice) {
          weighted[row][slice] += other_weight * values[other][slice * kLanes + lane];
        }
      }
    }
    __syncthreads();
  }

#pragma unroll
  for (int row = 0; row < kQueriesPerWarp; ++row) {
    const std::int64_t position = first_query + warp_row + row;
    if (position >= problem.query_length) break;
#pragma unroll
    for (int slice = 0; slice < kColumnsPerLane; ++slice) {
      store(output[position * HeadSize + slice * kLanes + lane], weighted[row][slice] / total[row]);
    }
  }
}

template <typename Element, int HeadSize>
cudaError_t launch_forward(const Problem& problem, cudaStream_t stream) {
  const int blocks_per_head = (problem.query_length + kQueriesPerBlock - 1) / kQueriesPerBlock;
  const std::int64_t blocks = problem.heads * blocks_per_head;
  if (blocks > INT_MAX) return cudaErrorInvalidConfiguration;
  const auto kernel =
      problem.causal ? forward_kernel<Element, HeadSize, true> : forward_kernel<Element, HeadSize, false>;
  kernel<<<static_cast<unsigned>(blocks), kThreads, 0, stream>>>(problem, blocks_per_head);
  return cudaGetLastError();
}

}  // namespace attention
