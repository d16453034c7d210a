#include "actions/builtins.hpp"
#include "actions/releases/release_calls.hpp"
#include "actions/setup/version_files.hpp"
#include "actions/setup/version_ranges.hpp"
#include "support/support.hpp"

namespace wheelmill::actions {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

bool accepts(const std::string& range, const std::string& version) {
  return contains(must(parse_python_range(range)), parse_full_version(version).value_or(FullVersion{}));
}

TEST(VersionRange, AcceptsOnlyVersionsInsideTheRange) {
  struct Row {
    std::string range, inside, outside;
  };
  for (const auto& [range, inside, outside] : std::vector<Row>{
           {"3.1", "3.1.5", "3.10.0"},
           {"3.x", "3.13.0", "3.14.0rc1"},
           {"3.14-dev", "3.14.0rc1", "3.15.0"},
           {"3.12.1", "3.12.1", "3.12.10"},
           {">=3.9 <3.13", "3.12.9", "3.13.0"},
           {">= 3.9, <= 3.11", "3.11.9", "3.8.9"},
           {">3.9", "3.10.0", "3.9.18"},
           {"3.9 - 3.10", "3.10.4", "3.11.0"},
           {"~3.11.2", "3.11.7", "3.11.1"},
           {"~=3.10", "3.10.9", "3.11.0"},
           {">=3.9,!=3.9.7", "3.13.0", "3.8.0"},
           {"^3.10", "3.13.0", "4.0.0"},
           {"3.8 || 3.12", "3.12.0", "3.10.0"},
       }) {
    EXPECT_TRUE(accepts(range, inside)) << range;
    EXPECT_FALSE(accepts(range, outside)) << range;
  }
}

TEST(VersionRange, ErrorsQuoteTheInvalidRange) {
  for (const char* range : {"pypy3.10", "t", "three", ">=", "3..1"}) {
    EXPECT_THAT(error_of(parse_python_range(range)), HasSubstr(range));
  }
}

RC_GTEST_PROP(VersionRange, SpecifierAcceptsTheSameVersions, ()) {
  const auto text = *rc::gen::container<std::string>(5, rc::gen::elementOf(std::string("3311..x>=<~ ")));
  const auto range = parse_python_range(text);
  if (!range) return;
  const auto again = must(parse_python_range(to_specifier(range->intervals.front())));
  for (const Version numbers : {Version{3, 1, 0}, {3, 11, 3}, {1, 3, 1}, {33, 0, 0}}) {
    RC_ASSERT(contains(again, {numbers}) == contains(*range, {numbers}));
  }
}

TEST(VersionFiles, NameAPython) {
  const auto ranges = [](const char* name, const char* text) {
    return must(python_ranges_in_file(name, text));
  };
  EXPECT_THAT(ranges(".python-version", "\xEF\xBB\xBF# ours\r\n3.12\r\n3.11.7/envs/x\r\n"),
              ElementsAre("3.12", "3.11.7"));
  EXPECT_THAT(ranges(".tool-versions", "node 20\npython  3.13.1\n"), ElementsAre("3.13.1"));
  EXPECT_THAT(ranges("Pipfile", "[requires]\npython_version = '3.9'\npython_full_version = '3.9.2'"),
              ElementsAre("3.9.2"));
  EXPECT_THAT(error_of(python_ranges_in_file("pyproject.toml", "\n[project")),
              HasSubstr("pyproject.toml, line 2"));
}

TEST(VersionFiles, PoetrysPythonCountsOnlyWithoutAProjectTable) {
  const auto ranges = [](const std::string& more) {
    return must(
        python_ranges_in_file("pyproject.toml", "[tool.poetry.dependencies]\npython = '^3.8'\n" + more));
  };
  EXPECT_THAT(ranges("[tool.other]\nrequires-python = '3.7'"), ElementsAre("^3.8"));
  EXPECT_THAT(ranges("[project]\nrequires-python = \">=3.10\" # why"), ElementsAre(">=3.10"));
  EXPECT_THAT(ranges("[project]\nname = 'a'"), ElementsAre());
}

TEST(VersionFiles, NameAUv) {
  for (const auto& [name, text] : std::vector<std::pair<std::string, std::string>>{
           {"uv.toml", "required-version = '==0.5.1'"},
           {"pyproject.toml", "project.dependencies = ['uv>1']\ntool.uv.required-version = '==0.5.1'"},
           {"pyproject.toml", "[dependency-groups]\ndev = [{include-group = 'a'}, 'uvloop>1', 'uv==0.5.1']"},
           {"uv.lock",
            "[[package]]\nname = 'a'\nversion = '1'\n[[package]]\nname = 'uv'\nversion = '==0.5.1'"},
           {"requirements.txt", "uvicorn==1\nuv==0.5.1; os_name == 'posix'\n"},
           {".tool-versions", "python 3.12\nuv ==0.5.1\n"},
       }) {
    EXPECT_EQ(must(uv_range_in_file(name, text)), "==0.5.1") << text;
  }
  EXPECT_EQ(must(uv_range_in_file("pyproject.toml", "tool = 1")), "");
}

TEST(Builtins, MatchTheDeclaredActions) {
  EXPECT_EQ(builtins().size(), workflow::builtin_actions().size());
  for (const auto& declared : workflow::builtin_actions())
    EXPECT_NE(find_builtin(declared.name), nullptr) << declared.name;
}

TEST(Builtins, HaveUniqueNamesAndCodeToRun) {
  for (const auto& builtin : builtins()) {
    EXPECT_EQ(find_builtin(builtin.name), &builtin) << builtin.name;
    EXPECT_NE(builtin.run, nullptr) << builtin.name;
  }
}

TEST(Braces, ExpandAsInAShell) {
  EXPECT_THAT(must(expand_braces("a{b,{c,}d}{e}\\{f,g}")),
              testing::IsSupersetOf({"ab{e}\\{f,g}", "acd{e}\\{f,g}", "ad{e}\\{f,g}"}));
  EXPECT_THAT(must(expand_braces("{a,b")), testing::ElementsAre("{a,b"));
  EXPECT_THAT(error_of(expand_braces(join(Strings(40, "{a,b}"), ""))), testing::HasSubstr("more than 1000"));
}

}  // namespace
}  // namespace wheelmill::actions
