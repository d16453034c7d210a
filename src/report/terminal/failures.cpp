#include "report/terminal/failures.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/terminal/table.hpp"

namespace wheelmill::report {
namespace {

struct SharedError {
  std::string signature;
  FirstError error;  // The error as it appears in the first of the cells.
  std::vector<const JobTally*> cells;
};

std::vector<SharedError> find_errors(const Tally& tally, const store::RunDirectory& directory) {
  std::vector<SharedError> errors;
  for (const auto& job : tally.jobs) {
    auto error = first_error_of(job, directory);
    if (!error) continue;
    const auto signature = job.failed_step() + "\n" + error->signature();
    auto same = std::ranges::find(errors, signature, &SharedError::signature);
    if (same == errors.end()) same = errors.insert(same, {signature, *std::move(error)});
    same->cells.push_back(&job);
  }
  return errors;
}

std::string shortened(std::string_view line, size_t columns) {
  const auto whole = printable(line);
  const auto start = first_columns(whole, columns);
  return start.size() < whole.size() ? std::string(start) + "..." : whole;
}

std::string names_of(const std::vector<const JobTally*>& cells) {
  constexpr size_t most = 3;
  Strings names;
  for (const auto* job : cells) {
    if (names.size() < most) names.push_back(printable(job->cell.name));
  }
  return join(names, ", ") + (cells.size() > most ? fmt::format(" and {} more", cells.size() - most) : "");
}

}  // namespace

std::optional<FirstError> first_error_of(const JobTally& job, const store::RunDirectory& directory) {
  const auto step = job.failed_step();
  if (step.empty() || state_of(job.finished, false) != "failure") return std::nullopt;
  return first_error_in_file(directory.log_file(job.cell), step);
}

std::string quoted_line(std::string_view line) { return shortened(line, 300); }

std::string format_failures(const Tally& tally, const store::RunDirectory& directory,
                            bool logs_were_printed) {
  constexpr size_t max_errors = 5;
  const auto errors = find_errors(tally, directory);
  std::string text;
  for (size_t i = 0; i < std::min(errors.size(), max_errors); ++i) {
    const auto& [signature, error, cells] = errors[i];
    const auto& first = *cells.front();
    text += fmt::format("\n\"{}\" failed in {}:\n", shortened(first.failed_step(), 60), names_of(cells));
    auto lines = error.lines;
    if (logs_were_printed && error.kind == FirstError::Kind::suspect) lines = {error.headline};
    if (logs_were_printed && error.kind == FirstError::Kind::unknown) lines.clear();
    for (const auto& line : lines) text += "    " + quoted_line(line) + "\n";
    text += fmt::format("  See line {} of: wheelmill logs {} {}\n", error.line_number, tally.start.id,
                        first.cell.job + 1);
  }
  if (errors.size() > max_errors) {
    text += fmt::format("\nFor {}: wheelmill logs {} --failed\n",
                        count_of(errors.size() - max_errors, "other error"), tally.start.id);
  }
  return text;
}

}  // namespace wheelmill::report
