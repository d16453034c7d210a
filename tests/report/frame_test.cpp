#include "report/sample_run.hpp"
#include "report/terminal/table.hpp"
#include "support/support.hpp"

namespace wheelmill::report {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string picture(LiveState& state, const Window& window) {
  state.boards = make_boards(state.tally);
  return "\n" + join(draw_frame(state, window), "\n");
}

LiveState small_run() {
  LiveState state{.now = at_second(75)};
  auto& tally = state.tally;
  add_cell(tally, "lint");
  for (const char* cuda : {"12.8", "13.0"}) {
    for (const char* python : {"3.11", "3.12", "3.13"})
      add_cell(tally, "wheel", {{"cuda", cuda}, {"python", python}});
  }
  for (size_t i = 0; i < 5; ++i) begin_step(tally.jobs[i], "Fetch", 5);
  tally.add(store::JobFinished{0, store::Conclusion::success, 4});
  tally.add(store::JobFinished{1, store::Conclusion::success, 61});
  tally.add(store::JobFinished{2, store::Conclusion::failure, 9});
  begin_step(tally.jobs[3], "Build", 30);
  tally.add(store::SourceCompiled{3, {compile::Outcome::compiled}});
  for (int i = 0; i < 9; ++i) tally.add(store::SourceCompiled{3, {compile::Outcome::reused}});
  tally.add(store::JobLoad{3, 2, 3, 1'500'000'000});
  tally.add(store::Note{"wheel (13.0, 3.12) waits for a GPU", true, 5});
  state.last_lines[3] = "[10/15] nvcc k.cu";
  return state;
}

TEST(Frame, ShowsTheGridTheRunningCellsAndTheTotals) {
  auto state = small_run();
  EXPECT_EQ(picture(state, {90, 30, {.unicode = true}}), R"(
lint ✓ 0:04

wheel  2 of 6 ended
     python  3.11     3.12     3.13
  cuda 12.8  ✓ 1:01   ✗ 0:09   ● 1:10
  cuda 13.0  ● 1:10   ○        ○

cell                step               time  compiled  reused  running  waiting    memory
wheel (12.8, 3.13)  Build              0:45         1       9        2        3    1.5 GB
  [10/15] nvcc k.cu
wheel (13.0, 3.11)  Fetch              1:10


Cells     1 failed, 2 running, 2 waiting, 2 passed
Compiles  1 done, 9 reused, 2 running, 3 waiting
Memory    1.5 GB
Time      1:15
wheel (13.0, 3.12) waits for a GPU)");
}

TEST(Frame, KeepsWhatMattersInASmallAsciiWindow) {
  auto state = small_run();
  EXPECT_EQ(picture(state, {30, 12}), R"(
lint + 0:04
wheel  2 of 6 ended
     python  3.11 3.12 3.13
  cuda 12.8  +    X    *
  cuda 13.0  *    .    .
cell            step      time
~ (12.8, 3.13)  Build     0:45
Cells 1 failed, 2 running, 2 ~
Compiles 1 done, 9 reused, 2 ~
Memory 1.5 GB
Time 1:15
wheel (13.0, 3.12) waits for ~)");
}

TEST(Frame, ShowsTimeLeftOnlyWithHistory) {
  LiveState state{.now = at_second(60)};
  begin_step(add_cell(state.tally, "a"), "Build", 0);
  EXPECT_THAT(picture(state, {}), Not(HasSubstr("left")));
  state.forecast.learn(SampleHistory().cell("a", {}, {{"Build", 3960}}).events);
  EXPECT_THAT(picture(state, {}), HasSubstr("1:00, about 1 h 05 min left"));
}

TEST(Frame, ShowsEachOf256Cells) {
  LiveState state;
  for (int i = 0; i < 256; ++i)
    add_cell(state.tally, "a", {{"w", i / 64}, {"x", i / 16 % 4}, {"y", i / 4 % 4}, {"z", i % 4}});
  for (size_t i = 0; i < 100; ++i) begin_step(state.tally.jobs[i], "Build", 0);
  for (const Window& window : {Window{200, 60}, Window{79, 23}, Window{39, 19}}) {
    const auto text = picture(state, window);
    EXPECT_EQ(std::ranges::count(text, '*'), 100) << text;
    EXPECT_EQ(std::ranges::count(text, '.'), 156) << text;
  }
}

TEST(Frame, MeasuresWideAndCombiningCharacters) {
  EXPECT_EQ(columns_of("a日本e\u0301🚀"), 8U);
  EXPECT_EQ(Line("日本語").cut_to(4, {.unicode = true}).draw({}), "日…");
  EXPECT_EQ(format_table({{"日本", "x"}, {"a", "y"}}), "  日本  x\n  a     y\n");
}

TEST(Frame, LeavesEscapeCodesAsText) {
  EXPECT_EQ(printable("a\x1b[2Jb\x1b]0;t\ac\xc2\x9b"
                      "2J\x9b\r\n"),
            "ab ]0;t c 2J\uFFFD  ");
}

RC_GTEST_PROP(Frame, FitsAnyWindowAndHasNoControlCharacters,
              (const std::vector<uint8_t>& cells, const std::string& junk, bool colour)) {
  const Strings texts{"a", "日本語の名前", "\x1b[2J\x1b]0;x\a\n", "", std::string(300, 'w'), "e\u0301🚀",
                      junk};
  const auto text = [&](size_t pick) { return texts[pick % texts.size()]; };
  LiveState state{.now = at_second(5000)};
  for (const size_t pick : cells) {
    auto& job = add_cell(state.tally, text(pick / 40), {{text(pick / 100), text(pick)}, {"k", pick % 3}});
    if (pick % 4 > 0) begin_step(job, text(pick / 3), 0);
    if (pick % 4 == 1)
      state.tally.add(store::JobFinished{job.cell.job, static_cast<store::Conclusion>(pick / 4 % 4)});
    job.load = {0, pick, pick, pick};
    job.wait = state.last_lines[job.cell.job] = text(pick / 5);
  }
  state.boards = make_boards(state.tally);
  const auto size = [](size_t most) { return *rc::gen::resize(100, rc::gen::inRange<size_t>(0, most)); };
  const Window window{size(150), size(60), {colour, colour}};
  const auto lines = draw_frame(state, window);
  RC_ASSERT(lines.size() <= window.height);
  for (auto line : lines) {
    for (const char* code : {"0", "1", "2", "31", "32", "33", "36"}) {
      if (colour) line = replace_all(line, std::string("\x1b[") + code + "m", "");
    }
    RC_ASSERT(line == printable(line));
    RC_ASSERT(columns_of(line) <= window.width);
  }
}

}  // namespace
}  // namespace wheelmill::report
