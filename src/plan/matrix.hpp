// Expands a matrix into its combinations.
#pragma once

#include <cstddef>
#include <vector>

#include "base/error.hpp"
#include "json/value.hpp"

namespace wheelmill::plan {

inline constexpr size_t max_cells = 256;

struct Combination {
  json::Object values;
  // How many of the first values go into the cell's name. What `include` adds to a combination does not.
  size_t named = 0;
};

// How `include` and `exclude` compare: each scalar in the pattern must loosely equal what the value has in
// the same place.
bool covers(const json::Value& pattern, const json::Value& value);

// The first key varies slowest. `exclude` applies first; an entry of `include` then extends every combination
// that it does not contradict, or else is one of its own. The matrix must have passed check_matrix, and the
// error has no place yet.
Result<std::vector<Combination>> expand_matrix(const json::Value& matrix);

}  // namespace wheelmill::plan
