#include "agent/isolation/credentials.hpp"
#include "agent/isolation/network_settings.hpp"
#include "agent/isolation/toolchains.hpp"
#include "support/support.hpp"

namespace wheelmill::agent {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Not;

TEST(NetworkSettings, KeepsOnlyNetworkKeysInEachFormat) {
  const auto home = must(TemporaryDirectory::create());
  must(make_directories(home.path() + "/.config/uv"));
  must(write_file(
      home.path() + "/.condarc",
      "\xEF\xBB\xBF"
      "default_channels:\r\n- https://a.invalid\r\nenvs_dirs:\r\n  - /mine\r\nssl_verify: false\r\n"));
  must(write_file(
      home.path() + "/.config/uv/uv.toml",
      "cache-dir = '/mine'\nfind-links = [\n  'x',\n]\n[[index]]\nurl = 'https://token@b.invalid/'\n"));
  must(write_file(home.path() + "/.npmrc", "//c.invalid/:_authToken=secret\nregistry=https://c.invalid/\n"));

  const auto settings =
      must(read_network_settings({{"HOME", home.path()}, {"TWINE_PASSWORD", "secret"}}, false));
  EXPECT_EQ(settings.home_files.at(".condarc"),
            "default_channels:\n- https://a.invalid\nssl_verify: false\n");
  EXPECT_EQ(settings.home_files.at(".config/uv/uv.toml"),
            "find-links = [\n  'x',\n]\n[[index]]\nurl = 'https://b.invalid/'\n");
  EXPECT_EQ(settings.home_files.at(".npmrc"), "registry=https://c.invalid/\n");
  EXPECT_TRUE(settings.environment.empty());
}

TEST(NetworkSettings, NamesThePasswordOrTokenAsASecret) {
  const StringMap user{{"HOME", "/nowhere"},
                       {"PIP_EXTRA_INDEX_URL", "https://me:p@ss@a.invalid/ https://token@b.invalid/"},
                       {"http_proxy", "me:bare@proxy.invalid:3128"}};
  EXPECT_THAT(must(read_network_settings(user, true)).secrets, ElementsAre("p@ss", "token", "bare"));
  EXPECT_EQ(must(read_network_settings(user, false)).environment.at("http_proxy"), "proxy.invalid:3128");
}

TEST(Toolchains, ShowsAnInstallationButNeverTheHomeOrCredentialsBesideABin) {
  const auto scratch = must(TemporaryDirectory::create());
  const auto home = must(real_path(scratch.path()));
  for (const char* directory : {"/bin", "/lib", "/.cargo/bin", "/.pyenv/shims", "/.pyenv/versions/3.12.1"}) {
    must(make_directories(home + directory));
  }
  const auto found = find_toolchains(
      {{"HOME", home}, {"PATH", fmt::format("{0}/bin:{0}/.cargo/bin:{0}/.pyenv/shims:{0}", home)}});
  EXPECT_THAT(found.directories,
              testing::IsSupersetOf({home + "/bin", home + "/.cargo/bin", home + "/.pyenv"}));
  EXPECT_THAT(found.path, Not(Contains(home)));
  EXPECT_THAT(found.python_prefixes, Contains(home + "/.pyenv/versions/3.12.1"));
}

TEST(Credentials, EachFormIsRemovedAndNamedAsASecret) {
  // The origin, the text with the secret "s3cret", and the text without it.
  const std::vector<std::array<std::string_view, 3>> forms{
      {"pip.conf", "index-url = https://me:s3cret@a.invalid/simple", "index-url = https://a.invalid/simple"},
      {"pip.conf", "index-url = https://token:s%33cret@a.invalid", "index-url = https://a.invalid"},
      {"pip.conf", "# index-url = https://s3cret@a.invalid\r\n", "# index-url = https://a.invalid\r\n"},
      {"pip.conf", "proxy=me:s3cret@p.invalid:3128", "proxy=p.invalid:3128"},
      {"PIP_FIND_LINKS", "https://a.invalid/w?sv=1&sig=s3cret /wheels", "https://a.invalid/w /wheels"},
      {"PIP_INDEX_URL", "https://dl.cloudsmith.io/s3cret/o/r/", "https://dl.cloudsmith.io/o/r/"},
      {"PIP_INDEX_URL", "https://packagecloud.io/priv/s3cret/o/r", "https://packagecloud.io/o/r"},
      {"UV_INDEX", "main=https://me:s3cret@a.invalid", "main=https://a.invalid"},
      {"uv.toml", "x = ['https://a.invalid','https://s3cret@b.invalid']",
       "x = ['https://a.invalid','https://b.invalid']"},
      {".condarc", "channel_alias: https://a.invalid/t/s3cret", "channel_alias: https://a.invalid"},
      {".condarc", "channels: [https://a.invalid/t/s3cret/main]", "channels: [https://a.invalid/main]"},
      {".condarc", "proxy_servers:\n  https: 'me:s3cret@p.invalid'", "proxy_servers:\n  https: 'p.invalid'"},
      {"ALL_PROXY", "s3cret@p.invalid", "p.invalid"},
      {"npmrc", "//a.invalid/:_authToken=s3cret\n", "//a.invalid/:_authToken=\n"},
      {"npmrc", "  _auth = \"s3cret\"", "  _auth = \"\""},
      {"activate", "export UV_INDEX_MAIN_PASSWORD='s3cret'", "export UV_INDEX_MAIN_PASSWORD=''"},
      {"state", R"({"env_vars": {"A_TOKEN": "s3cret"}})", R"({"env_vars": {"A_TOKEN": ""}})"},
      {"apt.conf", "Acquire::http::Proxy \"http://me:s3cret@p.invalid\";",
       "Acquire::http::Proxy \"http://p.invalid\";"},
      {"/etc/apt/auth.conf.d/a.conf", "machine a.invalid\nlogin me password s3cret\n", ""},
  };
  for (const auto& [origin, with, without] : forms) {
    const auto found = find_credentials(origin, with);
    EXPECT_EQ(found.text_without, without);
    EXPECT_THAT(found.secrets, Contains("s3cret")) << with;
  }
}

TEST(Credentials, OtherTextStaysAsItIs) {
  for (const auto* text :
       {"url = ssh://git@a.invalid/r", "add_anaconda_token: true", "_authToken=${NPM_TOKEN}",
        "@scope:registry=https://a.invalid/@scope/", "https://a.invalid/list?page=2",
        "https://nexus:8081/@scope/", "git+https://a.invalid:8443/r@v1.0",
        "read -p \"Your token: \" answer \"x\"", "proxy_run() { run \"${@:2}\" \"$@\"; }"}) {
    const auto found = find_credentials("file", text);
    EXPECT_EQ(found.text_without, text);
    EXPECT_THAT(found.secrets, ElementsAre());
  }
}

TEST(Credentials, APasswordMayContainSlashes) {
  for (const std::string password : {"s3/cret", "123/456", "/s3cret", "s3cret/", "s3@cr/e/t", "a.b/c"}) {
    const auto found = find_credentials("PIP_EXTRA_INDEX_URL",
                                        "https://me:" + password + "@127.0.0.1:9/simple https://b/@c");
    EXPECT_EQ(found.text_without, "https://127.0.0.1:9/simple https://b/@c");
    EXPECT_THAT(found.secrets, ElementsAre(password));
  }
}

RC_GTEST_PROP(Credentials, AnyTextOnlyLosesCharacters, ()) {
  const Strings pieces{"https://", "://",   "/t/",   "//dl.cloudsmith.io/",
                       "@",        ":",     "=",     "?",
                       "&",        "#",     "%4",    "/",
                       " ",        "\n",    "\"",    "'",
                       "a",        "token", "proxy", "]"};
  const auto text = join(*rc::gen::container<Strings>(rc::gen::elementOf(pieces)), "");
  const auto found = find_credentials("file", text);
  RC_ASSERT(found.text_without.size() <= text.size());
  RC_ASSERT(found.secrets.empty() || found.text_without != text);
}

RC_GTEST_PROP(Credentials, AnyPasswordInAnAddressIsRemoved, ()) {
  const auto password =
      *rc::gen::nonEmpty(rc::gen::container<std::string>(rc::gen::elementOf(std::string("aZ9@:'=,]?#!&"))));
  const auto found = find_credentials("PIP_INDEX_URL", "https://me:" + password + "@a.invalid/simple");
  RC_ASSERT(found.text_without == "https://a.invalid/simple");
  RC_ASSERT(found.secrets == Strings{password});
}

}  // namespace
}  // namespace wheelmill::agent
