#include "base/windows_text.hpp"

#include <fnmatch.h>

#include "support/support.hpp"

namespace wheelmill {
namespace {

rc::Gen<std::string> letters_of(const std::string& alphabet) {
  return rc::gen::container<std::string>(rc::gen::elementOf(alphabet));
}

// Splits a command line by the rules of Microsoft's C runtime.
Strings split_as_windows(std::string_view line) {
  Strings words(1);
  bool quoted = false;
  while (!line.empty()) {
    const size_t backslashes = std::min(line.find_first_not_of('\\'), line.size());
    line.remove_prefix(backslashes);
    words.back().append(line.starts_with('"') ? backslashes / 2 : backslashes, '\\');
    if (line.empty()) break;
    if (line[0] == '"' && backslashes % 2 == 0) {
      quoted = !quoted;
    } else if (!quoted && (line[0] == ' ' || line[0] == '\t')) {
      words.emplace_back();
    } else {
      words.back() += line[0];
    }
    line.remove_prefix(1);
  }
  return words;
}

TEST(WindowsText, ConvertsPathsInBothDirections) {
  EXPECT_EQ(to_windows_path("/C:/a b/c"), R"(C:\a b\c)");
  EXPECT_EQ(to_windows_path("/C:"), R"(C:\)");
  for (const char* other : {"/E:ON", "/usr/bin", "a/b", "", "/"}) EXPECT_EQ(to_windows_path(other), other);
  EXPECT_EQ(from_windows_paths("c:\\a/b\n  !D:\\*.x\n.\\dist\nab:c"), "/C:/a/b\n  !/D:/*.x\n./dist\nab:c");
}

TEST(WindowsText, QuotesOnlyWhatNeedsIt) {
  EXPECT_EQ(windows_command_line({R"(a\b)", "", R"(c d\)", R"(e\"f)"}), R"(a\b "" "c d\\" "e\\\"f")");
}

RC_GTEST_PROP(WindowsText, ArgumentsSurviveTheCommandLine, ()) {
  const auto arguments = *rc::gen::nonEmpty(rc::gen::container<Strings>(letters_of("a\\\" \t")));
  RC_ASSERT(split_as_windows(windows_command_line(arguments)) == arguments);
}

RC_GTEST_PROP(WindowsText, NamesMatchAsWithFnmatch, ()) {
  const Strings pieces{"a", "B", "*", "?", "[a-b]", "[!A]", "[]b]", "\\*", "\\["};
  const auto pattern = join(*rc::gen::resize(5, rc::gen::container<Strings>(rc::gen::elementOf(pieces))), "");
  for (int i = 0; i < 50; ++i) {
    const auto name = *rc::gen::resize(5, letters_of("aAbBc*[]"));
    RC_ASSERT(matches_name_in_any_case(pattern, name) ==
              (fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0));
  }
}

}  // namespace
}  // namespace wheelmill
