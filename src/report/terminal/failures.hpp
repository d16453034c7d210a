// Shows the first error of each failed cell in the summary, so that users need not search the logs. Cells
// often fail in the same way, so equal errors are grouped.
#pragma once

#include "report/model/first_error.hpp"
#include "report/model/tally.hpp"
#include "store/runs/run_directory.hpp"

namespace wheelmill::report {

// Searches the stored log. Returns nullopt if no step failed, because then the cell's `reason` says all that
// is known.
std::optional<FirstError> first_error_of(const JobTally& job, const store::RunDirectory& directory);

// Shortens one line of an error for display. A C++ template error can have thousands of characters.
std::string quoted_line(std::string_view line);

// Lists each distinct error once, with the cells that had it. If the logs were already printed, only the
// lines recognised as errors are repeated.
std::string format_failures(const Tally& tally, const store::RunDirectory& directory, bool logs_were_printed);

}  // namespace wheelmill::report
