#include "cli/env_file.hpp"
#include "cli/settings.hpp"
#include "support/support.hpp"

namespace wheelmill::cli {
namespace {

using testing::ElementsAre;
using testing::Pair;

TEST(EnvFile, ReadsEachFormOfValue) {
  EXPECT_THAT(must(parse_env_file("A=a#b\nB='x\\n' # c\n\nC=\"x\\n\\\"\"\nD=")),
              ElementsAre(Pair("A", "a#b"), Pair("B", "x\\n"), Pair("C", "x\n\""), Pair("D", "")));
  for (const char* text : {"\nA='x", "\nA='x' y", "\nnot a pair"}) {
    const auto values = parse_env_file(text);
    EXPECT_EQ(values ? 0 : values.error().span.line, 2) << text;
  }
}

RC_GTEST_PROP(EnvFile, AQuotedValueComesBackWhole, ()) {
  const auto value = *rc::gen::container<std::string>(rc::gen::elementOf(std::string("an\\\"'\n #=")));
  const auto quoted = replace_all(replace_all(value, "\\", "\\\\"), "\"", "\\\"");
  RC_ASSERT(must(parse_env_file("A=\"" + quoted + "\"\nB=1")).at("A") == value);
}

TEST(Settings, ReadsSizes) {
  EXPECT_EQ(must(parse_size("20G")), 20'000'000'000U);
  EXPECT_EQ(must(parse_size(" 1.5 kiB ")), 1536U);
  EXPECT_EQ(must(parse_size("0")), 0U);
  for (const char* text : {"", "G", "-1", "1X", "nan", "1e30"}) EXPECT_FALSE(parse_size(text)) << text;
}

}  // namespace
}  // namespace wheelmill::cli
