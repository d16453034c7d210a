#include "report/terminal/grid.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace wheelmill::report {
namespace {

struct Axis {
  std::string name;
  Strings values;             // In the order of their first use.
  std::vector<size_t> ranks;  // For each cell, an index into `values`.
};

// Maps the ranks of each row or column to the cells in it.
using Lanes = std::map<std::vector<size_t>, std::vector<size_t>>;
using Axes = std::vector<const Axis*>;

// Returns 10 and 2 for "a[10]/b[2]".
std::vector<int64_t> indexes_in(std::string_view key) {
  std::vector<int64_t> indexes;
  for (const auto part : split(key, '[')) indexes.push_back(parse_integer(split(part, ']')[0]).value_or(0));
  return indexes;
}

std::string label_of(const json::Value& value) {
  if (value.is_primitive()) return json::to_text(value);
  if (value["name"].is(json::Kind::string)) return value["name"].string();
  Strings parts;
  for (const auto& item : value.array()) parts.push_back(label_of(item));
  for (const auto& [name, member] : value.object()) parts.push_back(label_of(member));
  return join(parts, " ");
}

Axis make_axis(std::string name, const Strings& labels) {
  Axis axis{std::move(name)};
  std::map<std::string_view, size_t> ranks;
  for (const auto& label : labels) {
    const auto [found, is_new] = ranks.emplace(label, axis.values.size());
    if (is_new) axis.values.push_back(label);
    axis.ranks.push_back(found->second);
  }
  return axis;
}

// Returns only the axes that distinguish cells which the earlier axes do not.
std::vector<Axis> find_axes(const std::vector<json::Value>& matrices) {
  std::vector<Axis> axes;
  std::vector<size_t> kinds(matrices.size());  // Cells of the same kind are equal on all axes so far.
  size_t kind_count = 1;
  std::set<std::string> seen;
  for (const auto& matrix : matrices) {
    for (const auto& [name, unused] : matrix.object()) {
      if (kind_count == matrices.size() || !seen.insert(to_lower(name)).second) continue;
      Strings labels;
      labels.reserve(matrices.size());
      for (const auto& cell : matrices) labels.push_back(label_of(cell[name]));
      auto axis = make_axis(name, labels);
      std::map<std::pair<size_t, size_t>, size_t> finer;
      for (size_t i = 0; i < kinds.size(); ++i)
        kinds[i] = finer.emplace(std::pair(kinds[i], axis.ranks[i]), finer.size()).first->second;
      if (std::exchange(kind_count, finer.size()) < finer.size()) axes.push_back(std::move(axis));
    }
  }
  if (kind_count < matrices.size()) {
    std::vector<size_t> counts(kind_count);
    Strings numbers;
    numbers.reserve(kinds.size());
    for (const size_t kind : kinds) numbers.push_back(std::to_string(++counts[kind]));
    axes.push_back(make_axis("#", numbers));
  }
  return axes;
}

Lanes lanes_of(const Axes& axes, size_t cells) {
  Lanes lanes;
  for (size_t cell = 0; cell < cells; ++cell) {
    std::vector<size_t> ranks;
    ranks.reserve(axes.size());
    for (const auto* axis : axes) ranks.push_back(axis->ranks[cell]);
    lanes[std::move(ranks)].push_back(cell);
  }
  return lanes;
}

// Splits the axes into those for the rows and those for the columns.
std::pair<Axes, Axes> divide(const std::vector<Axis>& axes, size_t cells, size_t max_columns) {
  constexpr size_t max_tried = 6;  // Each additional axis doubles the number of choices.
  std::pair<Axes, Axes> best;
  size_t min_height = SIZE_MAX;
  for (size_t choice = 0; choice < size_t{1} << std::min(axes.size(), max_tried); ++choice) {
    Axes down;
    Axes across;
    for (size_t i = 0; i < axes.size(); ++i)
      (i < max_tried && (choice >> i) % 2 == 1 ? across : down).push_back(&axes[i]);
    const size_t columns = lanes_of(across, cells).size();
    if (choice > 0 && (columns > max_columns || (down.empty() && across.size() > 1))) continue;
    const size_t rows = lanes_of(down, cells).size();
    // Penalise column headings with several axes, which are harder to read than a few more rows.
    const size_t height = rows + across.size() * across.size() - (across.empty() ? 0 : 1);
    if (rows * columns > 3 * cells || height >= min_height) continue;
    min_height = height;
    best = {down, across};
  }
  return best;
}

// Also stores each cell's row or column number in `lane_of_cell`.
GridSide side_of(const Axes& axes, std::vector<size_t>& lane_of_cell) {
  GridSide side;
  for (const auto* axis : axes) side.axes.push_back(axis->name);
  for (const auto& [ranks, cells] : lanes_of(axes, lane_of_cell.size())) {
    for (const size_t cell : cells) lane_of_cell[cell] = side.labels.size();
    auto& label = side.labels.emplace_back();
    for (size_t i = 0; i < axes.size(); ++i) label.push_back(axes[i]->values[ranks[i]]);
  }
  return side;
}

}  // namespace

std::vector<JobCells> group_by_job(const std::vector<const store::JobQueued*>& cells) {
  std::vector<JobCells> jobs;
  // Sort by matrix index. Workflow calls in a matrix start together, so their cells are queued in any order.
  std::map<std::string, std::multimap<std::vector<int64_t>, const store::JobQueued*>> by_id;
  for (const auto* cell : cells) {
    if (!by_id.contains(cell->id)) jobs.push_back({cell->id});
    by_id[cell->id].emplace(indexes_in(cell->key), cell);
  }
  for (auto& job : jobs) {
    for (const auto& [indexes, cell] : by_id[job.id]) {
      job.cells.push_back(cell->job);
      job.matrices.push_back(store::join_matrices(cell->callers_matrix, cell->matrix));
    }
  }
  return jobs;
}

Grid lay_out(const std::vector<json::Value>& matrices, size_t max_columns) {
  const auto axes = find_axes(matrices);
  const auto [down, across] = divide(axes, matrices.size(), max_columns);
  std::vector<size_t> rows(matrices.size());
  std::vector<size_t> columns(matrices.size());
  Grid grid{side_of(down, rows), side_of(across, columns)};
  grid.places.assign(grid.rows.labels.size(), std::vector<std::optional<size_t>>(grid.columns.labels.size()));
  for (size_t cell = 0; cell < matrices.size(); ++cell) grid.places[rows[cell]][columns[cell]] = cell;
  return grid;
}

}  // namespace wheelmill::report
