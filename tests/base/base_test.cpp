#include <sys/stat.h>

#include "base/codec.hpp"
#include "base/encoding.hpp"
#include "base/glob.hpp"
#include "base/process.hpp"
#include "support/support.hpp"

namespace wheelmill {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Error, ShowsTheLineAndMarksTheSpan) {
  const auto error = fail("no job {}", "b").in("w.yml").at({2, 8, 1}).help("add it").error();
  EXPECT_EQ(render(error, "a:\r\nneeds: b\r\n"),
            "error: no job b\n  --> w.yml:2:8\n2 | needs: b\n  |        ^\nhelp: add it\n");
}

TEST(Text, SplitsLinesAndWords) {
  EXPECT_THAT(split_lines("a\r\n\nb\n"), ElementsAre("a", "", "b"));
  EXPECT_THAT(split_words("  a\tb \n"), ElementsAre("a", "b"));
  EXPECT_EQ(parse_integer("12x"), std::nullopt);
}

TEST(Text, FormatsDurationsAndSizes) {
  EXPECT_EQ(format_duration(0.42), "0.4 s");
  EXPECT_EQ(format_duration(59.7), "1 min 00 s");
  EXPECT_EQ(format_duration(7500), "2 h 05 min");
  EXPECT_EQ(format_size(999'999), "1.0 MB");
}

TEST(Files, NormalisesPaths) {
  EXPECT_EQ(normal_path("/a//b/../../../c/."), "/c");
  EXPECT_EQ(normal_path("a/../../b"), "../b");
  EXPECT_TRUE(is_within("/a/b", "/a"));
  EXPECT_FALSE(is_within("/ab", "/a"));
}

TEST(Files, RemovesReadOnlyDirectoriesAndFollowsNoLink) {
  const auto scratch = must(TemporaryDirectory::create());
  const auto& root = scratch.path();
  must(make_directories(root + "/gone/locked"));
  must(make_directories(root + "/kept"));
  must(write_file_atomically(root + "/kept/file", "x"));
  must(make_link(root + "/kept", root + "/gone/locked/link"));
  chmod((root + "/gone/locked").c_str(), 0);
  must(remove_tree(root + "/gone"));
  EXPECT_THAT(must(list_directory(root)), ElementsAre("kept"));
  EXPECT_EQ(must(read_file(root + "/kept/file")), "x");
}

TEST(Process, FeedsAndCapturesMoreThanAPipeHolds) {
  const std::string input(3'000'000, 'x');
  const auto captured = must(capture({{"sh", "-c", "cat; echo oops >&2; exit 3"}}, input));
  EXPECT_TRUE(captured.output == input);
  EXPECT_EQ(captured.error, "oops\n");
  EXPECT_EQ(captured.status, 3);
}

TEST(Process, NamesAMissingProgram) {
  EXPECT_THAT(error_of(capture({{"no-such-program"}})), HasSubstr("no-such-program"));
  EXPECT_THAT(error_of(capture({{"/dev/null"}})), HasSubstr("Permission denied"));
  EXPECT_EQ(must(capture({.arguments = {"pwd", "-P"}, .directory = "/dev"})).output, "/dev\n");
}

TEST(Encoding, Base64AndPercent) {
  EXPECT_EQ(to_base64("f") + to_base64("fo") + to_base64("foo\xff"), "Zg==Zm8=Zm9v/w==");
  EXPECT_EQ(to_percent_encoded("a b/\xc3\xa9~"), "a%20b%2F%C3%A9~");
  EXPECT_EQ(to_url_safe_base64("\xfb\xff"), "-_8");
  EXPECT_EQ(from_percent_encoded("%41%zz%-1%4"), "A%zz%-1%4");
}

RC_GTEST_PROP(Encoding, RoundTrips, (const std::string& bytes)) {
  RC_ASSERT(from_base64(to_base64(bytes)) == bytes);
  RC_ASSERT(from_percent_encoded(to_percent_encoded(bytes)) == bytes);
}

TEST(Glob, TheLastMatchDecidesAndADirectoryMatchesItsFiles) {
  const auto globs = must(parse_globs("# wheels\r\ndist\r\n!**/*.log\n  ~/k[0-9].log\n", "/w[1]", "/home"));
  EXPECT_THAT(search_roots(globs), ElementsAre("/w[1]/dist", "/home"));
  EXPECT_TRUE(matches(globs, "/w[1]/dist/a/b.whl"));
  EXPECT_FALSE(matches(globs, "/w[1]/dist/a/b.log"));
  EXPECT_FALSE(matches(globs, "/w1/dist/b.whl"));
  EXPECT_TRUE(matches(globs, "/home/k1.log"));
  EXPECT_THAT(error_of(parse_globs("../x", "/w", "/home")), HasSubstr(".."));
}

TEST(Glob, FollowsLinksButNoCycle) {
  const auto scratch = must(TemporaryDirectory::create());
  const auto& root = scratch.path();
  must(make_directories(root + "/a/.hidden"));
  must(write_file(root + "/a/.hidden/x", ""));
  must(write_file(root + "/a/y", ""));
  must(make_link("..", root + "/a/up"));
  must(make_link("a/y", root + "/z"));
  must(make_link("nowhere", root + "/broken"));
  EXPECT_THAT(find_files(must(parse_globs("**", root, "/")), false), ElementsAre(root + "/a/y", root + "/z"));
}

RC_GTEST_PROP(Glob, AnEscapedNameMatchesItself, ()) {
  const auto name = "n" + *rc::gen::container<std::string>(rc::gen::elementOf(std::string("a*?[]\\!-.")));
  RC_ASSERT(matches(must(parse_globs(escape_glob(name), "/w", "/")), "/w/" + name));
  RC_ASSERT(!matches(must(parse_globs(escape_glob(name), "/w", "/")), "/w/" + name + "a"));
}

struct Sample {
  int64_t number = 0;
  StringMap names;
  std::optional<Strings> list;
  std::variant<bool, std::string> choice;

  static auto fields(auto& self) { return std::tie(self.number, self.names, self.list, self.choice); }
  bool operator==(const Sample&) const = default;
};

RC_GTEST_PROP(Codec, RoundTripsAndRefusesEveryPrefix, (int64_t number, const Strings& list)) {
  const Sample sample{number, {{"key", join(list, "")}}, list, std::string("text")};
  const auto bytes = codec::encode(sample);
  RC_ASSERT(codec::decode<Sample>(bytes) == sample);
  RC_ASSERT(!codec::decode<Sample>(bytes.substr(0, *rc::gen::inRange<size_t>(0, bytes.size()))));
}

}  // namespace
}  // namespace wheelmill
