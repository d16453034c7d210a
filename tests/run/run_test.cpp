#include "base/encoding.hpp"
#include "run/log/commands.hpp"
#include "run/log/masker.hpp"
#include "run/schedule/slots.hpp"
#include "run/step/shell.hpp"
#include "support/support.hpp"

namespace wheelmill::run {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

rc::Gen<std::string> text_of(const std::string& alphabet) {
  return rc::gen::container<std::string>(rc::gen::elementOf(alphabet));
}

Result<StringMap> assignments(std::string_view bytes, bool on_windows = false) {
  StringMap found;
  TRY(parse_assignments(decode_command_file(bytes), on_windows,
                        [&](const std::string& name, const std::string& value) { found[name] = value; }));
  return found;
}

TEST(CommandFiles, FollowEachSystemsLineEndingsAndEncodings) {
  const std::string text = "a=1\r\nb<<E\r\nx\r\ny\r\nE\r\n";
  EXPECT_EQ(must(assignments(text, true)), (StringMap{{"a", "1"}, {"b", "x\r\ny"}}));
  EXPECT_EQ(must(assignments(text, false)), (StringMap{{"a", "1\r"}, {"b", "x\r\ny\r"}}));
  using std::string_view_literals::operator""sv;
  for (const auto wide : {"\xFF\xFEk\0=\0\xE9\0\n\0"sv, "\xFE\xFF\0k\0=\0\xE9\0\n"sv, "\xEF\xBB\xBFk=é"sv})
    EXPECT_EQ(must(assignments(wide)), (StringMap{{"k", "é"}}));
}

TEST(Shell, UsesGitHubsCommandLineAndWrapperOnWindows) {
  const auto cmd = must(make_script("cmd", "a\nb\r\n", "/C:/x y/s", true));
  EXPECT_EQ(cmd.unquoted, R"(/D /E:ON /V:OFF /S /C "CALL "C:\x y\s.cmd"")");
  EXPECT_EQ(cmd.write_before, (StringMap{{"/C:/x y/s.cmd", "@echo off\r\na\r\nb\r\n"}}));
  const auto powershell = must(make_script("powershell", "a", "/C:/s", true));
  EXPECT_EQ(powershell.unquoted, R"(-command ". 'C:\s.ps1'")");
  EXPECT_THAT(powershell.write_before.at("/C:/s.ps1"), HasSubstr("'stop'\r\na\r\nif ((Test-Path"));
}

TEST(Masker, JoinsOverlappingSecretsAndKeepsLines) {
  Masker masker;
  masker.add("abcd");
  masker.add("cdef");
  masker.add("first\r\n  second\n");
  masker.add(" ");
  EXPECT_EQ(masker.mask("abcdef x abcd\nfirst\nsecond\n"), "*** x ***\n***\n***\n");
  EXPECT_FALSE(masker.finds_secret("abc def"));
}

TEST(Masker, KnowsEachWayToEscapeXml) {
  Masker masker;
  masker.add(R"(a&<>"'z)");
  for (const char* form :
       {R"(a&amp;&lt;>"'z)", "a&amp;&lt;>&quot;'z", R"(a&amp;&lt;&gt;"'z)", "a&amp;&lt;&gt;&quot;'z",
        "a&amp;&lt;&gt;&quot;&apos;z", "a&amp;&lt;&gt;&quot;&#39;z", "a&amp;&lt;&gt;&quot;&#x27;z"})
    EXPECT_EQ(masker.mask(form), "***");
}

RC_GTEST_PROP(Masker, FindsASecretAnywhereInBase64, (const std::string& before, const std::string& after)) {
  const auto secret = "password" + *text_of("ab/+ \"");
  Masker masker;
  masker.add(secret);
  RC_ASSERT(masker.finds_secret(to_base64(before + secret + after)));
  RC_ASSERT(!masker.mask(before + secret + after).contains(secret));
}

TEST(Commands, ReadsBothForms) {
  const auto command =
      parse_command("  ::Error file=a%3Ab,junk,line=2::x::y%250A").value_or(WorkflowCommand{});
  EXPECT_EQ(command.name, "error");
  EXPECT_THAT(command.properties, ElementsAre(Pair("file", "a:b"), Pair("line", "2")));
  EXPECT_EQ(command.data, "x::y%0A");
  EXPECT_EQ(parse_command("text ##[warning a=1;b=%5D]data").value_or(WorkflowCommand{}).properties.at("b"),
            "]");
  EXPECT_FALSE(parse_command("std::vector::size"));
  EXPECT_FALSE(parse_command(":::"));
}

RC_GTEST_PROP(Commands, EscapedTextRoundTrips, ()) {
  const auto text = "x" + *text_of("a%25\r\n:,=0A") + "x";
  auto escaped = replace_all(text, "%", "%25");
  for (const std::string special : {"\r", "\n"})
    escaped = replace_all(escaped, special, to_percent_encoded(special));
  const auto property = replace_all(replace_all(escaped, ":", "%3A"), ",", "%2C");
  const auto command =
      parse_command(fmt::format("::c k={}::{}", property, escaped)).value_or(WorkflowCommand{});
  RC_ASSERT(command.data == text);
  RC_ASSERT(command.properties.at("k") == text);
}

TEST(Assignments, TheFirstOperatorDecidesBetweenLineAndBlock) {
  EXPECT_THAT(must(assignments("\xEF\xBB\xBF"
                               "A=x<<y\n\nB<<E=\n\nE\nE=\nC<<E\nE")),
              ElementsAre(Pair("A", "x<<y"), Pair("B", "\nE"), Pair("C", "")));
  for (const char* text : {"word", "=value", "A<<", "A<<E\nx\n"}) EXPECT_FALSE(assignments(text)) << text;
}

RC_GTEST_PROP(Assignments, ABlockHoldsAnyValue, ()) {
  const auto value = *text_of("a=<\n\r ");
  RC_ASSERT(must(assignments("V<<END\n" + value + "\nEND\n")).at("V") == value);
}

TEST(Shell, KnownAndCustomShells) {
  EXPECT_THAT(must(make_script("", "x", "/a b/s")).arguments, ElementsAre("bash", "-e", "/a b/s.sh"));
  EXPECT_THAT(must(make_script("pwsh", "x", "/s")).arguments, ElementsAre("pwsh", "-command", ". '/s.ps1'"));
  EXPECT_THAT(must(make_script(R"(perl -e "a \"b\"" {0})", "x", "/s")).arguments,
              ElementsAre("perl", "-e", "a \"b\"", "/s"));
  EXPECT_THAT(error_of(make_script("zsh", "x", "/s")), HasSubstr("zsh"));
}

TEST(Slots, ATicketGetsTheSlotThatAnEarlierTicketReleases) {
  Slots slots(1);
  std::optional<Slots::Ticket> first(std::in_place, slots);
  Slots::Ticket second(slots);
  const std::stop_source stopped;
  stopped.request_stop();
  EXPECT_FALSE(second.wait(stopped.get_token()));
  first.reset();
  EXPECT_TRUE(second.wait({}));
}

}  // namespace
}  // namespace wheelmill::run
