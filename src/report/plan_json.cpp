// The document that `plan --json` prints. docs/reference/commands.md describes it.
#include <algorithm>

#include "report/terminal/plan_view.hpp"

namespace wheelmill::report {
namespace {

using json::Array;
using json::Object;

Object cell_json(const plan::PlacedJob& placed, const plan::Cell& cell) {
  Strings names;
  for (const auto* caller : placed.callers) names.push_back(caller->name);
  names.push_back(cell.name);
  const auto prefix = placed.id.substr(0, placed.id.rfind('/') + 1);
  Strings needs;
  for (const auto& need : placed.job().needs) needs.push_back(prefix + need.text);
  return {{"id", placed.id},
          {"name", join(names, " / ")},
          {"matrix", cell.matrix.is(json::Kind::null) ? Object{} : cell.matrix},
          {"runs_on", json::array_of(cell.runs_on)},
          {"needs", json::array_of(needs)}};
}

Object place_json(const Error& error) {
  return {{"file", error.file},
          {"line", error.span.line},
          {"column", error.span.column},
          {"message", error.message}};
}

Object obstacle_json(const plan::Obstacle& obstacle) {
  auto item = place_json(obstacle.error);
  item.set("kind", obstacle.kind);
  item.set("effect", obstacle.effect == plan::Effect::stops      ? "stops"
                     : obstacle.effect == plan::Effect::may_stop ? "may_stop"
                                                                 : "prevents_sharing");
  item.set("help", obstacle.error.help);
  item.set("cells", obstacle.cells);
  item.set("flags", json::array_of(obstacle.flags));
  item.set("toml", obstacle.replacement);
  return item;
}

// The lists of cells and jobs in the document.
struct PlanLists {
  Array cells;
  Array called_cells;
  Array left_out;
  Array skipped;
  Array undecided;
  // For each cell, the position of its top-level cell in `cells`, and its own position in `called_cells`.
  std::map<const plan::Cell*, size_t> top_positions;
  std::map<const plan::Cell*, size_t> called_positions;

  void add(const plan::PlacedJob& placed) {
    const auto& planned = *placed.planned;
    if (planned.outlook != plan::Outlook::runs) {
      auto& list = planned.outlook == plan::Outlook::skipped ? skipped : undecided;
      const json::Value item = Object{{"id", placed.id}, {"reason", planned.reason}};
      if (std::ranges::count(list, item) == 0) list.push_back(item);
    }
    for (const auto& cell : planned.left_out) left_out.emplace_back(cell_json(placed, cell));
    for (size_t i = 0; i < planned.cells.size(); ++i) {
      const auto& cell = planned.cells[i];
      auto item = cell_json(placed, cell);
      if (placed.callers.empty()) {
        top_positions[&cell] = cells.size();
        if (i < planned.calls.size()) top_positions[&planned.calls[i].cell] = cells.size();
        cells.emplace_back(std::move(item));
      } else {
        item.set("caller", top_positions[&cell] = top_positions[placed.callers.front()]);
        called_positions[&cell] = called_cells.size();
        called_cells.emplace_back(std::move(item));
      }
    }
  }

  Object group_json(const check::KernelGroup& group) const {
    Array top;
    Array called;
    for (const auto* cell : group) {
      if (top.empty() || top.back() != top_positions.at(cell)) top.emplace_back(top_positions.at(cell));
      if (called_positions.contains(cell)) called.emplace_back(called_positions.at(cell));
    }
    return {{"cells", std::move(top)}, {"called_cells", std::move(called)}};
  }
};

}  // namespace

json::Value plan_json(const plan::Plan& plan, const std::vector<check::KernelGroup>& groups,
                      const std::string& event, const std::vector<Error>& refusals,
                      const std::vector<plan::Obstacle>& obstacles) {
  PlanLists lists;
  for (const auto& placed : plan::all_jobs(plan)) lists.add(placed);
  Array sharing;
  for (const auto& group : groups) sharing.emplace_back(lists.group_json(group));
  Array refused;
  for (const auto& refusal : refusals) refused.emplace_back(place_json(refusal));
  Array found;
  for (const auto& obstacle : obstacles) found.emplace_back(obstacle_json(obstacle));
  return Object{{"event", event},
                {"jobs", std::move(lists.cells)},
                {"called_jobs", std::move(lists.called_cells)},
                {"left_out", std::move(lists.left_out)},
                {"kernel_groups", std::move(sharing)},
                {"skipped", std::move(lists.skipped)},
                {"undecided", std::move(lists.undecided)},
                {"refusals", std::move(refused)},
                {"obstacles", std::move(found)},
                {"advice", Object{{"flags", join(advised_flags(obstacles), " ")},
                                  {"toml", advised_replacements(obstacles)}}}};
}

}  // namespace wheelmill::report
