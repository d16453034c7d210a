#include "report/terminal/plan_view.hpp"

#include <algorithm>

#include "report/terminal/table.hpp"

namespace wheelmill::report {
namespace {

using GroupNumbers = std::map<const plan::Cell*, size_t>;

// One job, with the cells of all calls that lead to it.
struct PlanSection {
  const plan::PlacedJob* first = nullptr;
  size_t cells = 0;
  size_t left_out = 0;
  Strings reasons;
  std::vector<Strings> rows;
};

// A called job's own name is often long, and says nothing new unless the job has a matrix.
std::string row_name(const plan::PlacedJob& placed, const plan::Cell& cell) {
  auto levels = placed.callers;
  levels.push_back(&cell);
  Strings names;
  for (const auto* level : levels) {
    if (!level->matrix.is(json::Kind::null)) names.push_back(level->name);
  }
  return names.empty() ? cell.name : join(names, " / ");
}

void add_to_section(const plan::PlacedJob& placed, const GroupNumbers& groups, PlanSection& section) {
  const auto& planned = *placed.planned;
  if (planned.outlook != plan::Outlook::runs) {
    auto reason = (planned.outlook == plan::Outlook::skipped ? "skipped, as " : "undecided, as ") +
                  printable(planned.reason);
    // In one call of many, the rows say that the cells are left out.
    const bool is_shown_by_rows = !placed.callers.empty() && !planned.left_out.empty();
    if (!is_shown_by_rows && std::ranges::count(section.reasons, reason) == 0)
      section.reasons.push_back(std::move(reason));
  }
  section.cells += planned.cells.size();
  section.left_out += planned.left_out.size();
  for (const auto& call : planned.calls) {
    if (!call.plan) section.rows.push_back({row_name(placed, call.cell), "not followed"});
  }
  if (placed.job().call) return;
  for (const auto& cell : planned.cells) {
    section.rows.push_back({row_name(placed, cell), join(cell.runs_on, ", "),
                            groups.contains(&cell) ? fmt::format("group {}", groups.at(&cell)) : ""});
  }
  for (const auto& cell : planned.left_out)
    section.rows.push_back({row_name(placed, cell), join(cell.runs_on, ", "), "left out"});
}

std::string format_section(const PlanSection& section) {
  const auto& job = section.first->job();
  Strings facts;
  if (section.cells > 0) facts.push_back(count_of(section.cells, "cell"));
  if (section.left_out > 0) facts.push_back(fmt::format("{} left out", section.left_out));
  Strings needs;
  for (const auto& need : job.needs) needs.push_back(need.text);
  if (!needs.empty()) facts.push_back("needs " + join(needs, ", "));
  if (job.call) facts.push_back("calls " + printable(job.call->uses.text));
  facts.insert(facts.end(), section.reasons.begin(), section.reasons.end());
  return fmt::format("\n{}: {}\n{}", section.first->id, join(facts, "; "), format_table(section.rows));
}

}  // namespace

std::string format_plan(const plan::Plan& plan, const std::vector<check::KernelGroup>& groups) {
  GroupNumbers numbers;
  for (size_t i = 0; i < groups.size(); ++i) {
    for (const auto* cell : groups[i]) numbers[cell] = i + 1;
  }

  const auto jobs = plan::all_jobs(plan);
  std::vector<PlanSection> sections;
  std::map<std::string_view, size_t> positions;
  for (const auto& placed : jobs) {
    const auto [position, is_new] = positions.try_emplace(placed.id, sections.size());
    if (is_new) sections.push_back({&placed});
    add_to_section(placed, numbers, sections[position->second]);
  }

  std::string text;
  size_t cells = 0;
  size_t left_out = 0;
  for (const auto& section : sections) {
    text += format_section(section);
    cells += section.rows.size() - section.left_out;
    left_out += section.left_out;
  }
  text += fmt::format("\n{} in {}{}\n", count_of(cells, "cell"), count_of(plan.jobs.size(), "job"),
                      left_out > 0 ? fmt::format(", and {} left out", left_out) : "");
  if (groups.empty()) return text;
  return text +
         fmt::format(
             "{} cells form {} in which only Python differs, and should share each kernel file that does not "
             "use Python\n",
             numbers.size(), count_of(groups.size(), "group"));
}

}  // namespace wheelmill::report
