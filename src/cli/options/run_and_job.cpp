#include "cli/options/run_and_job.hpp"

#include "report/terminal/table.hpp"

namespace wheelmill::cli {

std::vector<Option> RunAndJob::options() {
  return {{"run", "RUN", "A run number; by default the latest run", &run},
          {"job,-j,--job", "JOB", "A job id or a cell name; after RUN, also a cell number", &job}};
}

RunAndJob RunAndJob::resolved() const {
  return job.empty() && run != "latest" && !parse_integer(run) ? RunAndJob{"", run} : *this;
}

bool is_chosen(const store::JobQueued& cell, const std::string& choice) {
  return choice.empty() || choice == std::to_string(cell.job + 1) || choice == cell.name ||
         equal_ignoring_case(choice, cell.id) || cell.id.starts_with(choice + "/") ||
         cell.id.ends_with("/" + choice);
}

Failure no_such_job(const report::Tally& tally, const std::string& choice) {
  std::vector<const report::JobTally*> cells;
  cells.reserve(tally.jobs.size());
  for (const auto& job : tally.jobs) cells.push_back(&job);
  return fail("run {} has no job \"{}\"", tally.start.id, choice).help("its cells are {}", list_cells(cells));
}

std::string list_cells(const std::vector<const report::JobTally*>& cells) {
  constexpr size_t most = 12;
  Strings items;
  for (const auto* job : cells) {
    if (items.size() < most)
      items.push_back(fmt::format("{} \"{}\"", job->cell.job + 1, report::printable(job->cell.name)));
  }
  return join(items, ", ") + (cells.size() > most ? fmt::format(" and {} more", cells.size() - most) : "");
}

}  // namespace wheelmill::cli
