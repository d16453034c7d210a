#include <csignal>
#include <future>
#include <thread>

#include "agent/isolation/network_settings.hpp"
#include "agent/isolation/toolchains.hpp"
#include "agent/stream.hpp"
#include "support/support.hpp"

namespace wheelmill::agent {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

// Two connected ends. The far one hands the first two channels that it accepts to the test.
struct Ends {
  Pipe out = must(make_pipe());
  Pipe back = must(make_pipe());
  Connection near{std::move(back.read), std::move(out.write), Connection::Side::engine};
  Connection far{std::move(out.read), std::move(back.write), Connection::Side::agent};
  std::array<std::promise<Channel>, 2> accepted;
  std::jthread near_reader{[this] { near.read_until_closed({}); }};
  std::jthread far_reader{[this] {
    size_t count = 0;
    far.read_until_closed(
        [&](Channel channel, const std::string&) { accepted.at(count++).set_value(std::move(channel)); });
  }};

  Ends() { std::signal(SIGPIPE, SIG_IGN); }
  ~Ends() {
    near.hang_up();
    far.hang_up();
  }
  Channel accept(size_t index) { return accepted.at(index).get_future().get(); }
};

TEST(Stream, AChannelThatNobodyReadsHoldsUpNoOther) {
  Ends ends;
  auto flooded = ends.near.open("first");
  const std::string flood(5'000'000, 'x');
  const std::jthread sender([&, far = ends.accept(0)]() mutable {
    far.send(flood);
    far.close("sent");
  });

  auto other = ends.near.open("second");
  ends.accept(1).close(fail("refused"));
  EXPECT_EQ(error_of(other.result()), "refused");

  size_t received = 0;
  while (const auto piece = flooded.receive()) received += piece->size();
  EXPECT_EQ(received, flood.size());
  EXPECT_EQ(must(flooded.result()), "sent");
}

TEST(Stream, DroppingAChannelStopsItsOtherEnd) {
  Ends ends;
  ends.near.open("dropped");
  auto far = ends.accept(0);
  EXPECT_EQ(far.receive(), std::nullopt);
  EXPECT_TRUE(far.stop_token().stop_requested());
}

TEST(Stream, ALostConnectionFailsOpenAndLaterChannels) {
  Ends ends;
  auto channel = ends.near.open("open");
  ends.far.hang_up();
  EXPECT_THAT(error_of(channel.result()), HasSubstr("lost"));
  EXPECT_THAT(error_of(ends.near.open("later").result()), HasSubstr("lost"));
}

TEST(NetworkSettings, KeepsOnlyTheNetworksKeysOfEachFormat) {
  const auto home = must(TemporaryFolder::create());
  must(make_folders(home.path() + "/.config/uv"));
  must(write_file(
      home.path() + "/.condarc",
      "\xEF\xBB\xBF"
      "default_channels:\r\n- https://a.invalid\r\nenvs_dirs:\r\n  - /mine\r\nssl_verify: false\r\n"));
  must(write_file(
      home.path() + "/.config/uv/uv.toml",
      "cache-dir = '/mine'\nfind-links = [\n  'x',\n]\n[[index]]\nurl = 'https://token@b.invalid/'\n"));
  must(write_file(home.path() + "/.npmrc", "//c.invalid/:_authToken=secret\nregistry=https://c.invalid/\n"));

  const auto settings = read_network_settings({{"HOME", home.path()}, {"TWINE_PASSWORD", "secret"}}, false);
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
  EXPECT_THAT(read_network_settings(user, true).secrets, ElementsAre("p@ss", "token", "bare"));
  EXPECT_EQ(read_network_settings(user, false).environment.at("http_proxy"), "proxy.invalid:3128");
}

TEST(Toolchains, ShowsAnInstallationButNeverTheHomeOrCredentialsBesideABin) {
  const auto scratch = must(TemporaryFolder::create());
  const auto home = must(real_path(scratch.path()));
  for (const char* folder : {"/bin", "/lib", "/.cargo/bin", "/.pyenv/shims", "/.pyenv/versions/3.12.1"}) {
    must(make_folders(home + folder));
  }
  const auto found = find_toolchains(
      {{"HOME", home}, {"PATH", fmt::format("{0}/bin:{0}/.cargo/bin:{0}/.pyenv/shims:{0}", home)}});
  EXPECT_THAT(found.folders, testing::IsSupersetOf({home + "/bin", home + "/.cargo/bin", home + "/.pyenv"}));
  EXPECT_THAT(found.path, Not(Contains(home)));
  EXPECT_THAT(found.python_prefixes, Contains(home + "/.pyenv/versions/3.12.1"));
}

}  // namespace
}  // namespace wheelmill::agent
