// The CPU path: the same online softmax as the GPU kernels, one query at a time.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "forward.h"

namespace attention {

template <typename Element>
void forward_cpu(const Problem& problem, std::int64_t head_size) {
  std::vector<float> weighted(head_size);
  for (std::int64_t row = 0; row < problem.heads * problem.query_length; ++row) {
    const std::int64_t key_offset = row / problem.query_length * problem.key_length * head_size;
    const auto* query = static_cast<const Element*>(problem.query) + row * head_size;
    const auto* key = static_cast<const Element*>(problem.key) + key_offset;
    const auto* value = static_cast<const Element*>(problem.value) + key_offset;
    auto* output = static_cast<Element*>(problem.output) + row * head_size;
    const int position = static_cast<int>(row % problem.query_length);
    const int visible = problem.causal ? std::min(problem.key_length, position + 1) : problem.key_length;

    float largest = -std::numeric_limits<float>::infinity();
    float total = 0.0F;
    std::fill(weighted.begin(), weighted.end(), 0.0F);
    for (int seen = 0; seen < visible; ++seen, key += head_size, value += head_size) {
      float dot = 0.0F;
      for (std::int64_t column = 0; column < head_size; ++column) {
        dot += static_cast<float>(query[column]) * static_cast<float>(key[column]);
      }
      const float score = dot * problem.scale;
      const float new_largest = std::max(largest, score);
      const float rescale = std::exp(largest - new_largest);
      const float weight = std::exp(score - new_largest);
      largest = new_largest;
      total = total * rescale + weight;
      for (std::int64_t column = 0; column < head_size; ++column) {
        weighted[column] = weighted[column] * rescale + weight * static_cast<float>(value[column]);
      }
    }
    for (std::int64_t column = 0; column < head_size; ++column) {
      output[column] = static_cast<Element>(weighted[column] / total);
    }
  }
}

}  // namespace attention
