// Checks `--matrix` against computed matrices before their cells start.
//
// A key that a job does not have selects all of the job's cells, so a misspelled key would start the whole
// matrix. The jobs that compute the matrices therefore run first, and all other jobs wait for the check.
#pragma once

#include "run/schedule/graph.hpp"

namespace wheelmill::run {

// The gate holds nothing back if the cells in the request's plan already fit the filter.
Gate matrix_gate(const Request& request, Shared& shared);

}  // namespace wheelmill::run
