// The lists of a run's page that its summary's JSON lacks.
#pragma once

#include "report/model/tally.hpp"
#include "store/runs/history.hpp"

namespace wheelmill::report {

// Each job's cells in rows and columns.
json::Value grids_data(const Tally& tally);
// For each source file, its greatest time and sizes in any cell, and what reusing it saved.
json::Value sources_data(const std::vector<store::PastEvent>& events);
json::Value costs_data(const std::map<std::string, Cost>& costs);
// What is in artifacts and releases: every wheel, and an artifact's other files together.
json::Value files_data(const Tally& tally);

}  // namespace wheelmill::report
