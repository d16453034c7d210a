#include "report/terminal/frame.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/terminal/worker_status.hpp"

namespace wheelmill::report {
namespace {

using RunningCells = std::vector<const JobTally*>;

double elapsed(const LiveState& state, Forecast::Time start) {
  return std::chrono::duration<double>(state.now - start).count();
}

// Rounds coarsely, so that an estimate does not look exact.
std::string format_estimate(double seconds) {
  if (seconds <= 55) return fmt::format("{} s", std::max(std::lround(std::ceil(seconds / 5)), 1L) * 5);
  const auto minutes = std::lround(seconds / 60);
  return minutes < 60 ? fmt::format("{} min", minutes)
                      : fmt::format("{} h {:02} min", minutes / 60, minutes % 60);
}

struct Column {
  std::string title;
  int importance = 0;  // In a narrow window, the least important columns are dropped first.
  bool is_text = false;
  size_t min_width = 0;  // Keeps the table from shifting as numbers grow.
  Lines cells;

  size_t width() const { return std::max({title.size(), min_width, widest(cells)}); }
};

std::vector<Column> columns_for(const LiveState& state, const RunningCells& running) {
  std::vector<Column> columns{{"cell", 9, true}, {"step", 8, true},       {"time", 7, false, 5},
                              {"compiled", 5},   {"reused", 4},           {"running", 1},
                              {"waiting", 2},    {"memory", 3, false, 8}, {"left", 6, false, 6}};
  const auto number = [](uint64_t count, Ink ink) {
    return count == 0 ? Line() : Line(std::to_string(count), ink);
  };
  for (const auto* job : running) {
    const auto left = state.forecast.left_of(*job, state.now);
    const Lines row{
        Line(job->cell.name, Ink::cyan),
        job->steps.empty() ? Line("Starting", Ink::dim) : Line(job->steps.back()),
        Line(format_clock(elapsed(state, job->steps.empty() ? *job->started : job->step_started))),
        number(job->compiles.compiled + job->compiles.uncached, Ink::plain),
        number(job->compiles.reused, Ink::green),
        number(job->load.running_compiles, Ink::cyan),
        number(job->load.waiting_compiles, Ink::yellow),
        Line(job->load.memory_bytes > 0 ? format_size(job->load.memory_bytes) : ""),
        Line(left ? format_estimate(*left) : "")};
    for (size_t i = 0; i < row.size(); ++i) columns[i].cells.push_back(row[i]);
  }
  // Show or hide the four compile columns together, so that the table does not jump.
  const auto is_blank = [](const Column& column) { return widest(column.cells) == 0; };
  if (is_blank(columns.back())) columns.pop_back();
  if (std::all_of(columns.begin() + 3, columns.begin() + 7, is_blank))
    columns.erase(columns.begin() + 3, columns.begin() + 7);
  return columns;
}

// Drops columns until cell and step names have enough space, then shortens those names. Returns the widths.
std::vector<size_t> fit_columns(std::vector<Column>& columns, size_t width) {
  constexpr size_t min_name = 28;
  constexpr size_t min_step = 16;
  const auto space_for_text = [&] {
    size_t taken = 2 * (columns.size() - 1);
    for (const auto& column : columns) taken += column.is_text ? 0 : column.width();
    return width - std::min(width, taken);
  };
  const size_t name = columns[0].width();
  const size_t step = std::max(columns[1].width(), min_step);
  while (columns.size() > 3 && space_for_text() < std::min(name, min_name) + min_step)
    columns.erase(std::ranges::min_element(columns, {}, &Column::importance));

  std::vector<size_t> widths;
  widths.reserve(columns.size());
  for (const auto& column : columns) widths.push_back(column.width());
  const size_t space = space_for_text();
  widths[0] = std::min(name, std::max(space - std::min(space, min_step), space * 2 / 3));
  widths[1] = std::min(step, space - widths[0]);
  return widths;
}

// Shortens a name at the start, because the names of cells differ at the end.
std::string end_of_name(std::string_view name, size_t width, Style style) {
  auto whole = printable(name);
  const size_t columns = columns_of(whole);
  if (columns <= width) return whole;
  auto start = first_columns(whole, columns - width + 1);
  // The cut may fall in the middle of a wide character.
  if (columns_of(start) < columns - width + 1) start = first_columns(whole, columns - width + 2);
  return ellipsis(style) + whole.substr(start.size());
}

Lines draw_running(const LiveState& state, RunningCells running, const Window& window) {
  if (running.empty() || window.height < 2) return {};
  const size_t all = running.size();
  const bool with_logs = 1 + 2 * all <= window.height;
  if (1 + all > window.height) running.resize(std::max<size_t>(window.height - 2, 1));
  auto columns = columns_for(state, running);
  const auto widths = fit_columns(columns, window.width);
  for (size_t i = 0; i < running.size(); ++i)
    columns[0].cells[i] = Line(end_of_name(running[i]->cell.name, widths[0], window.style), Ink::cyan);
  const auto row_of = [&](const auto& cell_of) {
    Line row;
    size_t at = 0;
    for (size_t i = 0; i < columns.size(); at += widths[i++] + 2) {
      const auto cell = cell_of(columns[i]).cut_to(widths[i], window.style);
      row.pad_to(columns[i].is_text ? at : at + widths[i] - cell.width()).add(cell);
    }
    return row;
  };

  Lines lines{row_of([](const Column& column) { return Line(column.title, Ink::dim); })};
  for (size_t i = 0; i < running.size(); ++i) {
    lines.push_back(row_of([&](const Column& column) { return column.cells[i]; }));
    if (!with_logs) continue;
    const auto last = state.last_lines.find(running[i]->cell.job);
    lines.emplace_back(last == state.last_lines.end() ? "" : "  " + last->second, Ink::dim);
  }
  if (running.size() < all && lines.size() < window.height)
    lines.emplace_back(fmt::format("and {} more", all - running.size()), Ink::dim);
  return lines;
}

Line draw_time(const LiveState& state, const Window& window) {
  constexpr size_t bar_width = 24;
  const double spent = elapsed(state, state.started);
  Line line(format_clock(spent));
  const auto left = state.forecast.left_of(state.tally, state.now);
  if (!left) return line;
  line.add(fmt::format(", about {} left", format_estimate(*left)));
  if (window.width < 40 + bar_width) return line;
  const auto filled = static_cast<size_t>(bar_width * spent / (spent + *left + 1));
  line.add("  ");
  for (size_t i = 0; i < bar_width; ++i) {
    if (i < filled) line.add(window.style.unicode ? "━" : "=", Ink::cyan);
    if (i >= filled) line.add(window.style.unicode ? "─" : "-", Ink::dim);
  }
  return line;
}

// The most important lines come first, because a short window drops the last ones.
Lines draw_totals(const LiveState& state, const RunningCells& running, const Window& window) {
  std::map<store::Conclusion, size_t> ended;
  size_t waiting = 0;
  std::string_view wait;
  for (const auto& job : state.tally.jobs) {
    if (job.finished) ++ended[job.finished->conclusion];
    if (job.finished || job.started) continue;
    ++waiting;
    if (wait.empty()) wait = job.wait;
  }
  store::JobLoad load;
  for (const auto* job : running) {
    load.running_compiles += job->load.running_compiles;
    load.waiting_compiles += job->load.waiting_compiles;
    load.memory_bytes += job->load.memory_bytes;
  }

  Lines lines;
  const auto begin = [&](std::string_view title) -> Line& {
    auto& line = lines.emplace_back(title, Ink::bold).add(" ");
    return window.width < 60 ? line : line.pad_to(10);
  };
  using enum store::Conclusion;
  auto& cells = begin("Cells");
  if (ended[failure] > 0) cells.add(fmt::format("{} failed", ended[failure]), Ink::red).add(", ");
  cells.add(fmt::format("{} running, {} waiting, {} passed", running.size(), waiting, ended[success]));
  for (const auto other : {cancelled, skipped}) {
    if (ended[other] > 0) cells.add(fmt::format(", {} {}", ended[other], name_of(other)));
  }
  const auto& compiles = state.tally.compiles;
  if (const auto done = compiles.compiled + compiles.uncached;
      done + compiles.reused + load.running_compiles + load.waiting_compiles > 0) {
    begin("Compiles")
        .add(fmt::format("{} done, ", done))
        .add(fmt::format("{} reused", compiles.reused), compiles.reused > 0 ? Ink::green : Ink::plain)
        .add(fmt::format(", {} running, {} waiting", load.running_compiles, load.waiting_compiles));
  }
  if (const auto& workers = state.tally.worker_load; workers.known() > 0) {
    begin("Phases").add(describe_phases(workers));
    begin("Workers").add(describe_workers(workers));
  }
  if (load.memory_bytes > 0) begin("Memory").add(format_size(load.memory_bytes));
  begin("Time").add(draw_time(state, window));
  if (!wait.empty()) lines.emplace_back(wait, Ink::dim);
  return lines;
}

}  // namespace

Strings draw_frame(const LiveState& state, const Window& window) {
  RunningCells running;
  for (const auto& job : state.tally.jobs) {
    if (job.started && !job.finished) running.push_back(&job);
  }
  auto totals = draw_totals(state, running, window);
  totals.resize(std::min(totals.size(), window.height));

  // The running cells get a guaranteed share of the height, plus whatever the grids do not use.
  const size_t gap = window.height >= 16 ? 1 : 0;
  size_t space = window.height - totals.size();
  const auto part = [&](size_t height) {
    return Window{window.width, height - std::min(height, gap), window.style};
  };
  const size_t promised = running.empty() ? 0 : std::min(running.size() + 1 + gap, space / (4 - gap) + 1);
  auto lines = draw_boards(state.boards, state.tally, state.now, part(space - std::min(space, promised)));
  if (!lines.empty()) lines.resize(lines.size() + gap);
  space -= lines.size();
  const auto table = draw_running(state, running, part(space));
  lines.insert(lines.end(), table.begin(), table.end());
  if (!table.empty()) lines.resize(lines.size() + gap);
  lines.insert(lines.end(), totals.begin(), totals.end());

  Strings drawn;
  drawn.reserve(lines.size());
  for (const auto& line : lines) drawn.push_back(line.cut_to(window.width, window.style).draw(window.style));
  return drawn;
}

}  // namespace wheelmill::report
