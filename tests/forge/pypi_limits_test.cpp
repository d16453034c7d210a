#include "forge/client/pypi_limits.hpp"

#include "support/scratch_file.hpp"
#include "support/support.hpp"

namespace wheelmill::forge {
namespace {

constexpr std::string_view pypi_page = R"({"files": [{"filename": "a-1.0.tar.gz", "size": 209715200,
  "hashes": {"sha256": "ab"}, "upload-time": "1970-01-02T00:00:01.123456Z"}]})";

store::Package sdist_of_size(uint64_t size) {
  return {.project = "a", .version = "2.0", .asset = {.name = "a-2.0.tar.gz", .size = size}};
}

TEST(PypiLimits, AHigherFileLimitEndsAtOneGibibyte) {
  const auto files = must(parse_pypi_files(pypi_page));
  EXPECT_EQ(files.at(0).uploaded, 86'401);
  constexpr uint64_t limit = uint64_t{1} << 30;
  EXPECT_EQ(pypi_refusals({sdist_of_size(limit)}, files, 0), Strings{});
  EXPECT_EQ(pypi_refusals({sdist_of_size(limit + 1)}, files, 0), Strings{"a-2.0.tar.gz: over 1 GiB"});
  EXPECT_EQ(pypi_refusals({sdist_of_size(uint64_t{100} << 20)}, {}, 0), Strings{});
  EXPECT_THAT(pypi_refusals({sdist_of_size(limit)}, {}, 0),
              testing::ElementsAre(testing::HasSubstr("over 100 MiB")));
}

RC_GTEST_PROP(PypiLimits, ADamagedPageNeverHidesAnObjectionToTheName, ()) {
  const auto files = parse_pypi_files(damaged(std::string(pypi_page))).value_or(PypiFiles());
  const store::Package local{.project = "a", .version = "1.0+cpu", .asset = {.name = "a-1.0+cpu.tar.gz"}};
  RC_ASSERT(pypi_refusals({local}, files, 2'000'000'000).at(0).contains("a local version"));
}

}  // namespace
}  // namespace wheelmill::forge
