// The first error of each failed cell, for the summary.
#pragma once

#include "report/model/first_error.hpp"
#include "report/model/tally.hpp"
#include "store/runs/run_directory.hpp"

namespace wheelmill::report {

// From the stored log. Nothing for a cell in which no step failed: its reason says all that is known.
std::optional<FirstError> first_error_of(const JobTally& job, const store::RunDirectory& directory);

// One line of an error as it is quoted. A template's error can have thousands of characters.
std::string quoted_line(std::string_view line);

// Each error once, with the cells that share it. Where the logs have been printed, only what is known to be
// an error is printed again.
std::string format_failures(const Tally& tally, const store::RunDirectory& directory, bool logs_were_printed);

}  // namespace wheelmill::report
