// The cells of an earlier run that a rerun need not run again.
#pragma once

#include <map>

#include "store/runs/artifacts.hpp"
#include "store/runs/history.hpp"
#include "store/runs/run_directory.hpp"

namespace wheelmill::run {

struct KeptCell {
  std::string name;
  store::JobFinished end;
  std::vector<store::ArtifactStored> artifacts;  // As they were at the run's end, where they lie there.
  std::vector<store::Event> findings;            // Its annotations, audits and published files.
};

// By JobQueued's key.
using KeptCells = std::map<std::string, KeptCell>;

// Those that succeeded, and whose artifacts are still whole.
KeptCells find_kept_cells(const std::vector<store::PastEvent>& events, const store::RunDirectory& directory);

// Links the cell's artifacts into this run, and emits its events again as those of the cell `number`.
Result<> bring_back(const KeptCell& cell, store::JobNumber number, store::Artifacts& artifacts,
                    const std::string& scratch, const store::EventSink& emit);

}  // namespace wheelmill::run
