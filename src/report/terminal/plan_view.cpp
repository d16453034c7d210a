#include "report/terminal/plan_view.hpp"

#include "report/terminal/table.hpp"

namespace wheelmill::report {
namespace {

Strings needs_of(const workflow::Job& job) {
  Strings ids;
  for (const auto& need : job.needs) ids.push_back(need.text);
  return ids;
}

}  // namespace

std::string format_plan(const plan::Plan& plan, const std::vector<check::KernelGroup>& groups) {
  std::map<const plan::Cell*, size_t> numbers;
  for (size_t i = 0; i < groups.size(); ++i) {
    for (const auto* cell : groups[i]) numbers[cell] = i + 1;
  }

  std::string text;
  size_t cells = 0;
  for (const auto& [job, outlook, reason, job_cells] : plan.jobs) {
    Strings facts;
    if (!job_cells.empty()) facts.push_back(count_of(job_cells.size(), "cell"));
    if (!job->needs.empty()) facts.push_back("needs " + join(needs_of(*job), ", "));
    if (outlook != plan::Outlook::runs) {
      facts.push_back((outlook == plan::Outlook::skipped ? "skipped, as " : "undecided, as ") +
                      printable(reason));
    }
    text += fmt::format("\n{}: {}\n", job->id, join(facts, "; "));

    std::vector<Strings> rows;
    rows.reserve(job_cells.size());
    for (const auto& cell : job_cells) {
      rows.push_back({cell.name, job->call ? "calls " + job->call->uses.text : join(cell.runs_on, ", "),
                      numbers.contains(&cell) ? fmt::format("group {}", numbers[&cell]) : ""});
    }
    text += format_table(rows);
    cells += job_cells.size();
  }
  text += fmt::format("\n{} in {}\n", count_of(cells, "cell"), count_of(plan.jobs.size(), "job"));
  if (groups.empty()) return text;
  return text + fmt::format(
                    "{} cells form {} in which only Python differs, and should share each file that does not "
                    "use Python.h\n",
                    numbers.size(), count_of(groups.size(), "group"));
}

json::Value plan_json(const plan::Plan& plan, const std::vector<check::KernelGroup>& groups,
                      const std::string& event, const std::vector<Error>& refusals) {
  using json::Object;
  json::Array cells;
  json::Array skipped;
  json::Array undecided;
  std::map<const plan::Cell*, size_t> positions;
  for (const auto& [job, outlook, reason, job_cells] : plan.jobs) {
    if (outlook != plan::Outlook::runs) {
      (outlook == plan::Outlook::skipped ? skipped : undecided)
          .emplace_back(Object{{"id", job->id}, {"reason", reason}});
    }
    for (const auto& cell : job_cells) {
      positions[&cell] = cells.size();
      cells.emplace_back(Object{{"id", job->id},
                                {"name", cell.name},
                                {"matrix", cell.matrix.is(json::Kind::null) ? Object{} : cell.matrix},
                                {"runs_on", json::array_of(cell.runs_on)},
                                {"needs", json::array_of(needs_of(*job))}});
    }
  }
  json::Array sharing;
  for (const auto& group : groups) {
    json::Array members;
    for (const auto* cell : group) members.emplace_back(positions[cell]);
    sharing.emplace_back(Object{{"cells", std::move(members)}});
  }
  json::Array refused;
  for (const auto& refusal : refusals) {
    refused.emplace_back(Object{{"file", refusal.file},
                                {"line", refusal.span.line},
                                {"column", refusal.span.column},
                                {"message", refusal.message}});
  }
  return Object{{"event", event},
                {"jobs", std::move(cells)},
                {"kernel_groups", std::move(sharing)},
                {"skipped", std::move(skipped)},
                {"undecided", std::move(undecided)},
                {"refusals", std::move(refused)}};
}

}  // namespace wheelmill::report
