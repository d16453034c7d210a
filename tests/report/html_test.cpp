#include "report/html/markdown.hpp"
#include "report/html/packed_log.hpp"
#include "report/html/timeline.hpp"
#include "support/support.hpp"

namespace wheelmill::report {
namespace {

using store::Conclusion;
using store::JobFinished;
using store::JobStarted;
using testing::ElementsAre;
using testing::HasSubstr;

// `timed` has each event with its time in seconds.
Timeline timeline_from(const std::vector<std::pair<int64_t, store::Event>>& timed, int64_t last_seen = 0) {
  std::vector<store::PastEvent> events{{1, 0, store::RunStarted{}}};
  for (const auto& [seconds, event] : timed) events.push_back({0, seconds * 1000, event});
  return make_timeline(events, last_seen * 1000);
}

store::JobQueued cell_needing(store::JobNumber job, std::vector<store::JobNumber> needs = {}) {
  return {.job = job, .needs = std::move(needs)};
}

TEST(CriticalPath, FollowsTheNeededJobThatEndedLast) {
  const auto timeline = timeline_from({{0, cell_needing(0)},
                                       {0, cell_needing(1)},
                                       {0, cell_needing(2)},
                                       {0, JobStarted{0}},
                                       {0, JobStarted{1}},
                                       {0, JobStarted{2}},
                                       {5, JobFinished{1}},
                                       {9, JobFinished{0}},
                                       {9, JobFinished{2}},
                                       {9, cell_needing(3, {0, 1})},
                                       {9, JobStarted{3}},
                                       {20, JobFinished{3}}});
  EXPECT_THAT(timeline.critical_path, ElementsAre(0, 3));
  EXPECT_EQ(timeline.seconds, 20);
}

TEST(CriticalPath, FollowsAWaitForASlotButNotAnExternalQueue) {
  const auto path = [](int64_t second_start) {
    return timeline_from({{0, cell_needing(0)},
                          {0, cell_needing(1)},
                          {0, JobStarted{0}},
                          {10, JobFinished{0}},
                          {second_start, JobStarted{1}},
                          {90, JobFinished{1}}})
        .critical_path;
  };
  EXPECT_THAT(path(10), ElementsAre(0, 1));
  EXPECT_THAT(path(60), ElementsAre(1));
}

TEST(CriticalPath, PassesThroughASkippedJob) {
  const auto timeline = timeline_from({{0, cell_needing(0)},
                                       {0, JobStarted{0}},
                                       {5, JobFinished{0}},
                                       {5, cell_needing(1, {0})},
                                       {5, JobFinished{1, Conclusion::skipped}},
                                       {5, cell_needing(2, {1})},
                                       {30, JobStarted{2}},
                                       {40, JobFinished{2}}});
  EXPECT_THAT(timeline.critical_path, ElementsAre(0, 2));
}

TEST(Timeline, TimesNestedAndUnfinishedSteps) {
  const auto timeline = timeline_from({{0, cell_needing(0)},
                                       {1, JobStarted{0}},
                                       {1, store::StepStarted{0, "a"}},
                                       {2, store::StepStarted{0, "a"}},
                                       {5, store::StepFinished{0, "a", Conclusion::failure, 3}}},
                                      11);
  const auto& steps = timeline.cells[0].steps;
  EXPECT_EQ(timeline.cells[0].end, 11);
  EXPECT_EQ(std::pair(steps[0].seconds, steps[1].seconds), std::pair(10.0, 3.0));
  EXPECT_EQ(steps[1].conclusion, Conclusion::failure);
}

RC_GTEST_PROP(Timeline, HoldsForEventsInAnyOrder, ()) {
  std::vector<std::pair<int64_t, store::Event>> events;
  const auto small = [] { return *rc::gen::inRange<size_t>(0, 5); };
  for (int left = *rc::gen::inRange(0, 40); left > 0; --left) {
    const std::vector<store::Event> kinds{cell_needing(small(), {small()}), JobStarted{small()},
                                          JobFinished{small()}, store::StepStarted{small()},
                                          store::StepFinished{small()}};
    events.emplace_back(small(), kinds[small()]);
  }
  const auto timeline = timeline_from(events);
  RC_ASSERT(timeline.critical_path.size() <= timeline.cells.size());
  for (const auto job : timeline.critical_path) RC_ASSERT(timeline.cells.at(job).start.has_value());
}

json::Value packed(const std::string& log, const std::vector<StepTimes>& steps) {
  const auto directory = must(TemporaryDirectory::create());
  EXPECT_TRUE(write_file(directory.path() + "/log", log));
  auto page = must(Page::begin(PageKind::run, [](std::string_view /*piece*/) { return Result<>(); }));
  return must(pack_log(page, directory.path() + "/log", {.finished = JobFinished{}}, steps, false));
}

TEST(PackedLog, FindsStepsAcrossBlocksAndNotInWhatLooksLikeThem) {
  const auto log =
      packed("* a\n* list item\n* a\n" + std::string(600'000, 'x') + "\n* b: skipped\n* a\nlast\n= success",
             {{"a"}, {"b", 0, 0, Conclusion::skipped}, {"a"}});
  std::vector<std::pair<double, double>> folds;
  for (const auto& fold : log["folds"].array())
    folds.emplace_back(fold["line"].number(), fold["end"].number());
  EXPECT_THAT(folds, ElementsAre(std::pair(0, 4), std::pair(4, 5), std::pair(5, 7)));
  EXPECT_EQ(log["lines"].number(), 8);
  EXPECT_EQ(log["blocks"].array().at(1)["line"].number(), 3);
}

RC_GTEST_PROP(PackedLog, TakesAnyBytes, (const std::string& bytes)) {
  RC_ASSERT(packed(bytes + "\n", {})["lines"].number() ==
            static_cast<double>(std::ranges::count(bytes, '\n') + 1));
}

TEST(Markdown, KeepsEachPieceOfHtmlInItsPlace) {
  const auto html = markdown_to_html(
      "[^n]: <i>note</i>\n\n![<u>](x) <b>a</b>[^n] `<!-- raw HTML omitted -->`\n\n|<kbd>|\n|-|\n\n<hr>\n");
  for (const auto* part : {"<b>a</b>", "<th><kbd></th>", "<hr>", "<i>note</i>", "alt=\"&lt;u&gt;\""})
    EXPECT_THAT(html, HasSubstr(part));
  EXPECT_THAT(markdown_to_html("[a](javascript:b)"), HasSubstr("href=\"\""));
}

RC_GTEST_PROP(Markdown, LeavesNoPlaceholderComment, ()) {
  const Strings pieces{"<b>", "</b>", "\n",      "\n\n", "![", "[",      "](x)", "[^n]",
                       ": ",  "|",    "\n|-|\n", "`",    "> ", "- [ ] ", "a"};
  const auto text = join(*rc::gen::container<Strings>(rc::gen::elementOf(pieces)), "");
  RC_ASSERT(!markdown_to_html(text).contains("omitted"));
}

}  // namespace
}  // namespace wheelmill::report
