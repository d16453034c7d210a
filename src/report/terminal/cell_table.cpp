#include "report/terminal/cell_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "report/terminal/table.hpp"

namespace wheelmill::report {
namespace {

using Cells = std::vector<const JobTally*>;

// A longer table would scroll the start of the summary off the terminal.
constexpr size_t max_rows = 24;
constexpr size_t max_rows_under_grids = 8;

std::string table_of(const Tally& tally, const Cells& cells, bool with_compiles) {
  std::vector<Strings> rows{{"job", "result", "time"}};
  if (with_compiles) rows[0].insert(rows[0].end(), {"compiled", "reused", "uncached"});
  for (const auto* job : cells) {
    auto& row = rows.emplace_back(
        Strings{job->cell.name, std::string(state_of(job->finished, tally.is_running)),
                job->started && job->finished ? format_duration(job->finished->seconds) : ""});
    for (const auto count : {job->compiles.compiled, job->compiles.reused, job->compiles.uncached}) {
      if (with_compiles) row.push_back(job->started ? std::to_string(count) : "");
    }
  }
  return format_table(rows);
}

size_t width_of(std::string_view table) {
  size_t width = 0;
  for (const auto line : split_lines(table)) width = std::max(width, columns_of(line));
  return width;
}

std::string remark_on(const JobTally& job) {
  const auto end = job.finished.value_or(store::JobFinished{});
  return printable(end.kept_from.empty() ? end.reason.substr(0, end.reason.find('\n'))
                                         : "kept from run " + end.kept_from);
}

// A remark that does not fit beside its row goes on the next line.
std::string rows_of(const Tally& tally, const Cells& cells, size_t width) {
  auto table = table_of(tally, cells, tally.compiles.any());
  if (width_of(table) > width) table = table_of(tally, cells, false);
  const size_t indent = width_of(table) + 2;
  const auto lines = split_lines(table);
  auto text = std::string(lines[0]) + "\n";
  for (size_t i = 0; i < cells.size(); ++i) {
    const auto remark = remark_on(*cells[i]);
    text += lines[i + 1];
    if (!remark.empty())
      text += indent + columns_of(remark) <= width ? std::string(indent - columns_of(lines[i + 1]), ' ')
                                                   : "\n    ";
    text += remark + "\n";
  }
  return text;
}

}  // namespace

std::string format_cells(const Tally& tally, const std::optional<Window>& window) {
  Cells cells;
  for (const auto& job : tally.jobs) cells.push_back(&job);
  if (!window || cells.size() <= max_rows) return rows_of(tally, cells, window ? window->width : SIZE_MAX);

  std::string text;
  const Window space{window->width, 2 * max_rows, window->style};
  for (const auto& line : draw_boards(make_boards(tally), tally, std::chrono::steady_clock::now(), space))
    text += line.cut_to(space.width, space.style).draw(space.style) + "\n";
  Strings counts;
  for (const std::string_view state : {"success", "failure", "cancelled", "skipped"}) {
    const auto count =
        std::ranges::count(cells, state, [](const auto* job) { return state_of(job->finished, false); });
    if (count > 0) counts.push_back(fmt::format("{} {}", count, state));
  }
  text +=
      fmt::format("\nCells: {}. `wheelmill runs {}` lists them all.\n", join(counts, ", "), tally.start.id);
  std::set<std::string> seen_remarks;
  std::erase_if(cells, [&](const auto* job) {
    return state_of(job->finished, false) != "failure" || !seen_remarks.insert(remark_on(*job)).second;
  });
  cells.resize(std::min(cells.size(), max_rows_under_grids));
  return cells.empty() ? text : text + rows_of(tally, cells, window->width);
}

}  // namespace wheelmill::report
