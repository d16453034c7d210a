// Packs and unpacks the cache of a Windows job on the engine's machine, because the job may have no tar.
//
// The archive is a gzipped tar file of plain files, under work/ for the workspace, home/ for the job's
// profile, and root/ for other paths. So another job can restore it, although its workspace is elsewhere.
#pragma once

#include "actions/step.hpp"

namespace wheelmill::actions {

// `archive` is a path on the engine's machine.
Result<> pack_windows_files(Step& step, const Strings& patterns, const std::string& archive);
Result<> unpack_windows_files(Step& step, const std::string& archive);

}  // namespace wheelmill::actions
