// Expands a matrix into its combinations, by GitHub's rules for `include` and `exclude`. It works on
// evaluated values, so it serves both literal and computed matrices.
#pragma once

#include <cstddef>
#include <vector>

#include "base/error.hpp"
#include "json/value.hpp"

namespace wheelmill::plan {

inline constexpr size_t max_cells = 256;

struct Combination {
  json::Object values;
  // The cell's name shows only this many of the first values. Values that `include` adds to an existing
  // combination are not shown.
  size_t named = 0;
};

// The comparison that `include` and `exclude` use: each scalar in `pattern` must loosely equal the scalar at
// the same path in `value`.
bool covers(const json::Value& pattern, const json::Value& value);

// The first key varies slowest. `exclude` is applied first. Each entry of `include` then extends every
// combination that it does not contradict, or becomes a new combination if there is none.
//
// The matrix must have passed check_matrix. The caller must add the position in the file to an error.
Result<std::vector<Combination>> expand_matrix(const json::Value& matrix);

}  // namespace wheelmill::plan
