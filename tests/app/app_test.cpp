#include "app/config/project_settings.hpp"
#include "app/config/settings.hpp"
#include "app/prepare/actrc.hpp"
#include "app/prepare/env_file.hpp"
#include "app/prepare/platforms.hpp"
#include "support/support.hpp"

namespace wheelmill::app {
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

RC_GTEST_PROP(EnvFile, QuotedValuesRoundTrip, ()) {
  const auto value = *rc::gen::container<std::string>(rc::gen::elementOf(std::string("an\\\"'\n #=")));
  const auto quoted = replace_all(replace_all(value, "\\", "\\\\"), "\"", "\\\"");
  RC_ASSERT(must(parse_env_file("A=\"" + quoted + "\"\nB=1")).at("A") == value);
}

TEST(EnvFile, ActDialectExpandsEarlierValues) {
  const auto* text = "A: x\t# c\nB=\"$A${A}$NONE\\$A\\r\"\nC='$A'\nD=$a$";
  EXPECT_THAT(must(parse_env_file(text, EnvDialect::act)),
              ElementsAre(Pair("A", "x"), Pair("B", "xx$A\r"), Pair("C", "$A"), Pair("D", "$a$")));
  EXPECT_EQ(must(parse_env_file(text)).at("B"), "$A${A}$NONE\\$A\\r");
  EXPECT_THAT(error_of(parse_env_file("A=x\n" + join(Strings(40, "A=$A$A"), "\n"), EnvDialect::act)),
              testing::HasSubstr("too long"));
}

TEST(Actrc, TakesEachSpelling) {
  EXPECT_THAT(parse_actrc("-P a=b\n# -P c=d\n-Pa=b\n --platform=a=b \n--platform\t a=b\n--rm"),
              ElementsAre(ActOption{1, "--platform", "a=b"}, ActOption{3, "--platform", "a=b"},
                          ActOption{4, "--platform", "a=b"}, ActOption{5, "--platform", "a=b"},
                          ActOption{6, "--rm", ""}));
  EXPECT_EQ(with_variables("$A/${A}b$B${A $", {{"A", "x"}}), "x/xb${A $");
}

RC_GTEST_PROP(Actrc, AnyTextIsRead, ()) {
  const auto text = *rc::gen::container<std::string>(rc::gen::elementOf(std::string("-PA=${}\\\"' :\n")));
  for (const auto& option : parse_actrc(text)) RC_ASSERT(option.name.starts_with('-'));
  RC_ASSERT(with_variables(text, {}).size() <= text.size());
  const auto values = parse_env_file(text, EnvDialect::act);
  RC_ASSERT(values || values.error().span.line > 0);
}

TEST(Platforms, RepositoryCanSetAnImageButNotAGpuOrAConfiguredRunner) {
  backend::Runners runners{.mapped = {{"mine", {"mine"}}}};
  const auto repository = Platform::Source::repository;
  must(map_platforms({{"gpu", "a", repository},
                      {"mine", "b", repository},
                      {"gone", "c"},
                      {"gone", ""},
                      must(parse_platform("Big=d:1"))},
                     runners));
  const auto offer = [&](const char* label) { return must(backend::choose_runner(runners, {label})).offer; };
  EXPECT_EQ(offer("gpu"), (backend::Offer{.gpus = agent::GpuRequest(), .image = "a"}));
  EXPECT_EQ(offer("mine"), backend::Offer());
  EXPECT_EQ(offer("big"), backend::Offer{.image = "d:1"});
  EXPECT_FALSE(runners.mapped.contains("gone"));
}

TEST(Settings, RepositoryCannotSetUserKeys) {
  for (const std::string key : {"runners", "containers", "mounts", "mirrors", "aliases", "cache", "runs"}) {
    run::Replacements replacements;
    EXPECT_EQ(error_of(read_replacements("[" + key + "]", replacements)),
              "a repository cannot set \"" + key + "\"");
  }
}

TEST(Settings, ReadsSizes) {
  EXPECT_EQ(must(parse_size("20G")), 20'000'000'000U);
  EXPECT_EQ(must(parse_size(" 1.5 kiB ")), 1536U);
  EXPECT_EQ(must(parse_size("0")), 0U);
  for (const char* text : {"", "G", "-1", "1X", "nan", "1e30"}) EXPECT_FALSE(parse_size(text)) << text;
}

}  // namespace
}  // namespace wheelmill::app
