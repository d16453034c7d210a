// Supports `rerun --failed`: finds the cells of an earlier run that do not need to run again.
//
// The earlier run's events hold everything that later jobs need from such a cell, so no extra state is
// stored.
#pragma once

#include <map>

#include "store/releases/publisher.hpp"
#include "store/runs/artifacts.hpp"
#include "store/runs/history.hpp"
#include "store/runs/run_directory.hpp"

namespace wheelmill::run {

struct KeptCell {
  std::string name;
  store::JobFinished end;
  // The cell's artifacts at the end of the earlier run, with paths in that run's directory.
  std::vector<store::ArtifactStored> artifacts;
  std::vector<store::Event> findings;  // The cell's annotations, audits, test results and published files.
};

// Indexed by JobQueued::key.
using KeptCells = std::map<std::string, KeptCell>;

// Returns the cells that succeeded and whose artifacts are still complete.
KeptCells find_kept_cells(const std::vector<store::PastEvent>& events, const store::RunDirectory& directory);

// Returns the cells that will not run again, and the files that they published. A cell in `kept` does run
// again if a job that it needs runs again. The caller must fill in `run`.
store::KeptWork find_kept_work(const std::vector<store::PastEvent>& events, const KeptCells& kept);

// Hard-links the cell's artifacts into this run, and emits the cell's events again under the new `number`.
Result<> restore_kept_cell(const KeptCell& cell, store::JobNumber number, store::Artifacts& artifacts,
                           const std::string& scratch, const store::EventSink& emit);

}  // namespace wheelmill::run
