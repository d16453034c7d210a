// Builds the data that a run's HTML report needs in addition to the JSON summary. It is separate because the
// summary's fields are a public interface, and these are not.
#pragma once

#include "report/model/tally.hpp"
#include "store/runs/history.hpp"

namespace wheelmill::report {

// Returns each job's cells, arranged in rows and columns.
json::Value grids_data(const Tally& tally);
// Returns, for each source file, the largest compile time, peak memory and object size in any cell, and the
// time that cache hits saved.
json::Value sources_data(const std::vector<store::PastEvent>& events);
// Returns the lanes of the workers, with times in seconds since `started_ms`.
json::Value workers_data(const std::vector<store::PastEvent>& events, int64_t started_ms);
json::Value costs_data(const std::map<std::string, Cost>& costs);
// Lists the files in artifacts and releases. Each wheel has its own entry, and an artifact's other files
// share one.
json::Value files_data(const Tally& tally);

}  // namespace wheelmill::report
