#include "report/terminal/board.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace wheelmill::report {
namespace {

constexpr size_t longest_label = 24;

// The possible drawings of one job or a group of jobs. The most detailed comes first.
struct Block {
  std::vector<Lines> forms;
  bool has_ended = true;
  size_t chosen = 0;

  const Lines& lines() const { return forms[chosen]; }
};

bool starts_group(const GridSide& side, size_t lane, size_t axis) {
  const auto& label = side.labels[lane];
  return lane == 0 || !std::equal(label.begin(), label.begin() + static_cast<ptrdiff_t>(axis) + 1,
                                  side.labels[lane - 1].begin());
}

Lines flowed(const Lines& items, size_t indent, size_t gap, size_t width) {
  Lines lines;
  for (const auto& item : items) {
    if (lines.empty() || lines.back().width() + gap + item.width() > width) {
      lines.emplace_back().pad_to(indent).add(item);
    } else {
      lines.back().pad_to(lines.back().width() + gap).add(item);
    }
  }
  return lines;
}

class BoardPainter {
 public:
  BoardPainter(const Tally& tally, std::chrono::steady_clock::time_point now, const Window& window)
      : tally_(tally), now_(now), window_(window) {}

  Block matrix(const Board& board) const {
    const auto& cells = board.job.cells;
    const auto ended =
        std::ranges::count_if(cells, [&](auto cell) { return tally_.jobs[cell].finished.has_value(); });
    Line title(board.job.id, Ink::bold);
    title.add(fmt::format("  {} of {} ended", ended, cells.size()), Ink::dim);

    Block block{.has_ended = ended == std::ssize(cells)};
    const auto offer = [&](Lines lines) {
      if (widest(lines) > window_.width) return false;
      lines.insert(lines.begin(), title);
      if (block.forms.empty() || lines.size() < block.forms.back().size())
        block.forms.push_back(std::move(lines));
      return true;
    };
    for (const bool timed : {true, false}) {
      for (const auto& grid : board.grids) {
        if (offer(draw_grid(board, grid, timed, true)) || offer(draw_grid(board, grid, timed, false))) break;
      }
    }
    Lines marks;
    for (const auto cell : cells) marks.push_back(mark(cell));
    offer(flowed(marks, 2, 1, window_.width));
    offer(flowed(marks, 2, 0, window_.width));
    block.forms.push_back({title});
    return block;
  }

  // Draws the jobs that have no matrix, several on each line.
  Block singles(const std::vector<const Board*>& boards) const {
    Block block;
    Lines named;
    Lines marks;
    for (const auto* board : boards) {
      const auto cell = board->job.cells.front();
      block.has_ended &= tally_.jobs[cell].finished.has_value();
      named.emplace_back(board->job.id, Ink::bold).add(" ").add(timed_mark(cell));
      marks.push_back(mark(cell));
    }
    block.forms = {flowed(named, 0, 3, window_.width), flowed(marks, 0, 0, window_.width)};
    return block;
  }

 private:
  Line mark(store::JobNumber cell) const {
    struct Mark {
      const char* unicode;
      const char* ascii;
      Ink ink;
    };
    constexpr std::array<Mark, 4> ends{
        {{"✓", "+", Ink::green}, {"✗", "X", Ink::red}, {"⊘", "/", Ink::yellow}, {"–", "-", Ink::dim}}};
    const auto& job = tally_.jobs[cell];
    const auto chosen = job.finished  ? ends.at(static_cast<size_t>(job.finished->conclusion))
                        : job.started ? Mark{"●", "*", Ink::cyan}
                                      : Mark{"○", ".", Ink::dim};
    return Line(window_.style.unicode ? chosen.unicode : chosen.ascii, chosen.ink);
  }

  Line timed_mark(store::JobNumber cell) const {
    const auto& job = tally_.jobs[cell];
    auto line = mark(cell);
    if (job.finished && !job.finished->kept_from.empty()) return line.add(" kept", Ink::dim);
    if (!job.started) return line;
    if (job.finished) return line.add(" " + format_clock(job.finished->seconds), Ink::dim);
    return line.add(" " + format_clock(std::chrono::duration<double>(now_ - *job.started).count()));
  }

  Line label(std::string_view text, Ink ink = Ink::plain) const {
    return Line(text, ink).cut_to(longest_label, window_.style);
  }

  // A value is printed only where it differs from the row above.
  Lines row_labels(const GridSide& rows, bool with_names) const {
    Lines lines(rows.labels.size(), Line("  "));
    for (size_t axis = 0; axis < rows.axes.size(); ++axis) {
      for (size_t row = 0; row < lines.size(); ++row) {
        if (!starts_group(rows, row, axis) || rows.labels[row][axis].empty()) continue;
        if (with_names) lines[row].add(label(rows.axes[axis], Ink::dim)).add(" ");
        lines[row].add(label(rows.labels[row][axis]));
      }
      const size_t width = widest(lines) + 2;
      for (auto& line : lines) line.pad_to(width);
    }
    return lines;
  }

  Lines draw_grid(const Board& board, const Grid& grid, bool timed, bool with_names) const {
    const auto& columns = grid.columns;
    auto rows = row_labels(grid.rows, with_names);
    Lines heads(columns.axes.size());
    size_t at = widest(rows);
    for (size_t axis = 0; with_names && axis < heads.size(); ++axis)
      at = std::max(at, label(columns.axes[axis]).width() + 4);
    for (size_t axis = 0; with_names && axis < heads.size(); ++axis) {
      const auto name = label(columns.axes[axis], Ink::dim);
      heads[axis].pad_to(at - name.width() - 2).add(name);
    }
    const size_t gap = timed ? 2 : 1;
    for (size_t column = 0; column < columns.labels.size(); ++column) {
      // A heading may span all the columns of its group.
      for (size_t axis = 0; column > 0 && axis < heads.size(); ++axis) {
        if (starts_group(columns, column, axis)) at = std::max(at, heads[axis].width() + gap);
      }
      if (column > 0 && heads.size() > 1 && starts_group(columns, column, heads.size() - 2)) ++at;
      for (size_t axis = 0; axis < heads.size(); ++axis) {
        if (starts_group(columns, column, axis))
          heads[axis].pad_to(at).add(label(columns.labels[column][axis]));
      }
      // Reserve the width of "✓ 12:34", so that the grid does not shift when cells start.
      size_t end = at + (timed ? 7 : 1);
      for (size_t row = 0; row < rows.size(); ++row) {
        const auto place = grid.places[row][column];
        if (!place) continue;
        const auto cell = board.job.cells[*place];
        end = std::max(end, rows[row].pad_to(at).add(timed ? timed_mark(cell) : mark(cell)).width());
      }
      rows.front().pad_to(end);
      at = end + gap;
    }
    heads.insert(heads.end(), rows.begin(), rows.end());
    return heads;
  }

  const Tally& tally_;
  std::chrono::steady_clock::time_point now_;
  const Window& window_;
};

size_t height_of(const std::vector<Block>& blocks) {
  size_t height = 0;
  for (const auto& block : blocks) height += block.lines().size();
  return height;
}

// Reduces detail until the blocks fit: first for finished jobs, then for the tallest.
void choose_forms(std::vector<Block>& blocks, size_t height) {
  const auto can_shrink = [](const Block& block) { return block.chosen + 1 < block.forms.size(); };
  while (height_of(blocks) > height && std::ranges::any_of(blocks, can_shrink)) {
    ++std::ranges::max_element(blocks, {}, [&](const Block& block) {
        return std::tuple(can_shrink(block), block.has_ended, block.lines().size());
      })->chosen;
  }
  // The last reduction may have freed more lines than needed, so restore detail where it fits.
  for (auto& block : blocks) {
    while (block.chosen > 0 &&
           height_of(blocks) - block.lines().size() + block.forms[block.chosen - 1].size() <= height)
      --block.chosen;
  }
}

}  // namespace

std::vector<Board> make_boards(const Tally& tally) {
  std::vector<const store::JobQueued*> cells;
  cells.reserve(tally.jobs.size());
  for (const auto& job : tally.jobs) cells.push_back(&job.cell);
  std::vector<Board> boards;
  for (auto& job : group_by_job(cells)) {
    auto& board = boards.emplace_back(Board{std::move(job)});
    for (size_t most = 64; most > 0; most = board.grids.back().columns.labels.size() - 1)
      board.grids.push_back(lay_out(board.job.matrices, most));
  }
  return boards;
}

Lines draw_boards(const std::vector<Board>& boards, const Tally& tally,
                  std::chrono::steady_clock::time_point now, const Window& window) {
  const BoardPainter painter(tally, now, window);
  std::vector<Block> blocks;
  std::vector<const Board*> singles;
  for (const auto& board : boards) {
    if (board.job.cells.size() == 1) {
      singles.push_back(&board);
    } else {
      blocks.push_back(painter.matrix(board));
    }
  }
  if (!singles.empty()) blocks.insert(blocks.begin(), painter.singles(singles));
  choose_forms(blocks, window.height);

  Lines lines;
  const bool is_spaced = height_of(blocks) + blocks.size() <= window.height + 1;
  for (const auto& block : blocks) {
    if (!lines.empty() && is_spaced) lines.emplace_back();
    lines.insert(lines.end(), block.lines().begin(), block.lines().end());
  }
  // If the lines still do not fit, keep the last ones, because the latest jobs are the running ones.
  if (lines.size() > window.height)
    lines.erase(lines.begin(), lines.end() - static_cast<ptrdiff_t>(window.height));
  return lines;
}

std::string format_clock(double seconds) {
  const auto whole = static_cast<int64_t>(std::max(seconds, 0.0));
  return whole < 3600 ? fmt::format("{}:{:02}", whole / 60, whole % 60)
                      : fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace wheelmill::report
