#include "report/terminal/grid.hpp"

#include "json/json.hpp"
#include "support/support.hpp"

namespace wheelmill::report {
namespace {

// Describes a grid as text: "row axes|column axes", the column labels, and each row's label and cells.
std::string sketch(std::string_view matrices, size_t max_columns = 16) {
  const auto grid = lay_out(must(json::from_json(matrices)).array(), max_columns);
  auto text = join(grid.rows.axes, ",") + "|" + join(grid.columns.axes, ",") + "\n";
  for (const auto& label : grid.columns.labels) text += "[" + join(label, ",") + "]";
  for (size_t row = 0; row < grid.places.size(); ++row) {
    text += "\n" + join(grid.rows.labels[row], ",") + ":";
    for (const auto& place : grid.places[row]) text += place ? std::to_string(*place) : ".";
  }
  return text;
}

TEST(Grid, HasTheLongerAxisAcrossAndAHoleForAnExcludedCell) {
  const auto* cells = R"([{"cuda":12,"py":"a"},{"cuda":12,"py":"b"},{"cuda":12,"py":"c"},
                          {"cuda":13,"py":"b"},{"cuda":13,"py":"c"}])";
  EXPECT_EQ(sketch(cells), "cuda|py\n[a][b][c]\n12:012\n13:.34");
  EXPECT_EQ(sketch(cells, 2), "py|cuda\n[12][13]\na:0.\nb:13\nc:24");
  EXPECT_EQ(sketch(cells, 0), "cuda,py|\n[]\n12,a:0\n12,b:1\n12,c:2\n13,b:3\n13,c:4");
}

TEST(Grid, LeavesOutAxesThatDistinguishNoCells) {
  EXPECT_EQ(sketch(R"([{"os":"l","py":1,"tag":"x"},{"os":"l","py":2,"tag":"y"}])"), "|py\n[1][2]\n:01");
  EXPECT_EQ(sketch("[null]"), "|\n[]\n:0");
  EXPECT_EQ(sketch("[]"), "|\n");
}

TEST(Grid, PlacesCellsWithMissingOrIdenticalValues) {
  EXPECT_EQ(sketch(R"([{"a":1},{"a":1,"b":true},{"a":2}])"), "b|a\n[1][2]\n:02\ntrue:1.");
  EXPECT_EQ(sketch(R"([{"a":1},{"a":1}])"), "|#\n[1][2]\n:01");
  EXPECT_EQ(sketch(R"([{"c":{"v":1,"name":"n"}},{"c":{"v":2,"w":["x","y"]}}])"), "|c\n[n][2 x y]\n:01");
}

TEST(Grid, GathersTheCellsOfACalledJobInTheCallersOrder) {
  const store::JobQueued late{
      .job = 0, .id = "c/w", .key = "c[10]/w[0]", .callers_matrix = json::Object{{"py", 2}}};
  const store::JobQueued other{.job = 1, .id = "x", .key = "x[0]"};
  const store::JobQueued early{.job = 2,
                               .id = "c/w",
                               .matrix = json::Object{{"py", 3}},
                               .key = "c[9]/w[0]",
                               .callers_matrix = json::Object{{"py", 1}}};
  const auto jobs = group_by_job({&late, &other, &early});
  ASSERT_EQ(jobs.size(), 2U);
  EXPECT_THAT(jobs[0].cells, testing::ElementsAre(2, 0));
  EXPECT_EQ(json::to_json(jobs[0].matrices[0]), R"({"py":1,"py'":3})");
}

RC_GTEST_PROP(Grid, GivesEveryCellOnePlace, (const std::vector<std::vector<uint8_t>>& cells, uint8_t most)) {
  std::vector<json::Value> matrices;
  for (const auto& values : cells) {
    json::Object matrix;
    for (const int value : values) matrix.set(std::to_string(value % 4), value % 3);
    matrices.emplace_back(matrix);
  }
  const auto grid = lay_out(matrices, most % 20);
  std::vector<int> placed(cells.size());
  for (const auto& row : grid.places) {
    RC_ASSERT(row.size() <= std::max<size_t>(most % 20, 1));
    for (const auto& place : row) {
      if (place) ++placed.at(*place);
    }
  }
  RC_ASSERT(placed == std::vector(cells.size(), 1));
}

}  // namespace
}  // namespace wheelmill::report
