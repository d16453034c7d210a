#include "agent/docker/container_cache.hpp"
#include "agent/docker/dockerfile.hpp"
#include "agent/docker/job_images.hpp"
#include "agent/docker/mounts.hpp"
#include "agent/docker/support.hpp"
#include "support/support.hpp"

namespace wheelmill::agent {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(DockerArguments, TheImageEndsTheOptionsOfRun) {
  const Strings words{"-itv", "a:/b", "--rm=false", "--net", "host", "image", "gcc", "-v", "--", "x"};
  const auto parsed = must(parse_arguments(words, create_syntax));
  EXPECT_THAT(parsed.operands, ElementsAre("image", "gcc", "-v", "--", "x"));
  EXPECT_EQ(parsed.value("volume"), "a:/b");
  EXPECT_EQ(parsed.value("network"), "host");
  EXPECT_TRUE(parsed.has("tty"));
  EXPECT_FALSE(parsed.has("rm"));
}

// Options are added just before the image, so its place must be known exactly.
RC_GTEST_PROP(DockerArguments, TheOperandsOfRunAreTheEndOfTheCommandLine, ()) {
  const Strings pieces{"-",      "--",      "",   "-v", "-it", "-e=", "--rm",
                       "--user", "--user=", "-1", "a",  "--=", "-x"};
  const auto words = *rc::gen::container<Strings>(rc::gen::elementOf(pieces));
  const auto operands = parse_arguments(words, create_syntax).value_or(ParsedArguments{}).operands;
  RC_ASSERT(operands.size() <= words.size());
  RC_ASSERT(std::equal(operands.rbegin(), operands.rend(), words.rbegin()));
}

TEST(DockerCalls, AnOptionThatIsNotListedIsRefusedWhereverItIs) {
  EXPECT_TRUE(check_docker_subcommand({"docker", "container", "rm", "box", "-fv"}));
  EXPECT_TRUE(check_docker_subcommand({"docker", "exec", "box", "ls", "--all"}));
  EXPECT_THAT(error_of(check_docker_subcommand({"docker", "rm", "box", "--latest"})),
              HasSubstr("rm --latest"));
  EXPECT_THAT(error_of(check_docker_subcommand({"docker", "image", "push"})), HasSubstr("image push"));
  EXPECT_THAT(error_of(check_docker_subcommand({"docker", "login", "-psecret"})),
              HasSubstr("`docker login`"));
  EXPECT_FALSE(check_docker_subcommand({"docker"}));
}

TEST(DockerMounts, OnlyAPlainMountBecomesAVolume) {
  const auto converted = [](const char* text) { return as_volume_option({"mount", text}).word(); };
  EXPECT_EQ(converted("src=/a,type=bind,dst=/b,readonly"), "--volume=/a:/b:ro");
  EXPECT_EQ(converted("type=bind,source=a,target=/b,ro=false"), "--volume=./a:/b");
  EXPECT_EQ(converted("source=data,target=/b"), "--volume=data:/b");
  EXPECT_EQ(converted("src=a,dst=/b,volume-opt=device=/"), "--mount=src=a,dst=/b,volume-opt=device=/");
}

TEST(JobImages, AnImageThatLosesItsLastNameIsDangling) {
  JobImages images;
  images.add({"host:5000/a", "first", "1111aaaa"});
  images.add({"b:1", "first", "1111aaaa"});
  images.add({"host:5000/a:latest", "second", "2222bbbb"});
  EXPECT_EQ(images.list().size(), 2U);
  images.add({"docker.io/library/b:1", "second", "2222bbbb"});
  EXPECT_EQ(images.find("sha256:1111").value_or(JobImage{"missing"}).repository(), "<none>");
  EXPECT_EQ(images.find("host:5000/a").value_or(JobImage{}).reference, "second");
  EXPECT_FALSE(images.find("b"));
  EXPECT_TRUE(images.remove("2222"));
  EXPECT_EQ(images.list().size(), 1U);
}

TEST(Dockerfile, OnlyBaseImagesAreReplaced) {
  const auto replaced = [](const char* text, const StringMap& arguments = {}) {
    return replace_base_images(
        text, arguments, [](const std::string& name) { return name == "a:1" || name == "b" ? "new" : name; });
  };
  EXPECT_EQ(replaced("from --platform=b  b\r\nRUN echo b\n"), "from --platform=b  new\r\nRUN echo b\n");
  EXPECT_EQ(replaced("ARG N=\"a\" V=2\nFROM $N:${V}", {{"V", "1"}}), "ARG N=\"a\" V=2\nFROM new");
  EXPECT_EQ(replaced("FROM b AS b\nFROM b\nCOPY --from=a:1 b /"),
            "FROM new AS b\nFROM b\nCOPY --from=new b /");
  EXPECT_EQ(replaced("FROM $UNKNOWN\nRUN python <<E\nfrom b import c\nE"),
            "FROM $UNKNOWN\nRUN python <<E\nfrom b import c\nE");
}

RC_GTEST_PROP(Dockerfile, NothingChangesIfNoImageIsReplaced, ()) {
  const Strings pieces{"FROM", "ARG", "COPY", " ", "\n", "\r",      "$",
                       "{",    "}",   "A",    "=", "AS", "--from=", "\""};
  const auto text = join(*rc::gen::container<Strings>(rc::gen::elementOf(pieces)), "");
  RC_ASSERT(replace_base_images(text, {{"A", "a"}}, [](const std::string& name) { return name; }) == text);
}

TEST(ContainerCache, OtherPreloadedLibrariesStay) {
  EXPECT_EQ(without_hook("a.so /x/libwheelmill-hook.so:b.so"), "a.so:b.so");
}

}  // namespace
}  // namespace wheelmill::agent
