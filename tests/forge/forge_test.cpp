#include <arpa/inet.h>
#include <sys/socket.h>

#include <csignal>
#include <thread>

#include "agent/inner/server.hpp"
#include "base/process.hpp"
#include "forge/server/access.hpp"
#include "forge/server/artifact_zip.hpp"
#include "support/support.hpp"

namespace wheelmill::forge {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

struct Zip : testing::Test {
  TemporaryDirectory scratch = must(TemporaryDirectory::create());
  std::string file = scratch.path() + "/a.zip";
  std::string out = scratch.path() + "/deep/out";

  // The writer accepts any path, so it can create the zips that the reader must reject.
  std::string zip_of(const StringMap& files) const {
    store::Artifact artifact{.directory = scratch.path() + "/in"};
    for (const auto& [name, contents] : files) {
      must(make_directories(parent_path(join_path(artifact.directory, name))));
      must(write_file(join_path(artifact.directory, name), contents));
      artifact.files.push_back({name, contents.size()});
    }
    std::string bytes;
    must(write_zip(artifact, [&](std::string_view piece) { return bytes += piece, Result<>(); }));
    return bytes;
  }
  Result<Strings> unpack(const std::string& bytes) const {
    must(write_file(file, bytes));
    return unpack_zip(file, out, {});
  }
};

TEST_F(Zip, RoundTripsFilesIncludingANestedZip) {
  const StringMap files{{"empty", ""}, {"sub/grüß 日本", "text"}, {"x.whl", zip_of({{"inner", "wheel"}})}};
  EXPECT_THAT(must(unpack(zip_of(files))), ElementsAre("empty", "sub/grüß 日本", "x.whl"));
  for (const auto& [name, contents] : files) EXPECT_EQ(must(read_file(join_path(out, name))), contents);
}

TEST_F(Zip, WritesNothingOutsideItsDirectory) {
  for (const auto& name : Strings{"../up", "sub/../../up", scratch.path() + "/absolute"}) {
    const auto bytes = zip_of({{name, "x"}});
    must(remove_tree(scratch.path() + "/absolute"));
    EXPECT_THAT(error_of(unpack(bytes)), HasSubstr("leaves the artifact")) << name;
    EXPECT_FALSE(file_info(scratch.path() + "/deep") || file_info(scratch.path() + "/absolute")) << name;
  }
}

TEST_F(Zip, NoDamagedByteChangesAFileUnnoticed) {
  const auto whole = zip_of({{"name", "contents"}});
  EXPECT_THAT(error_of(unpack(whole.substr(0, whole.size() / 2))), HasSubstr("cannot read the zip"));
  for (size_t at = 0; at < whole.size(); ++at) {
    auto damaged = whole;
    damaged[at] = static_cast<char>(~damaged[at]);
    for (const auto& name : unpack(damaged).value_or(Strings{})) {
      EXPECT_EQ(must(read_file(join_path(out, name))), "contents") << at;
    }
  }
}

struct CacheStore : testing::Test {
  TemporaryDirectory scratch = must(TemporaryDirectory::create());

  store::Caches open(const Strings& refs, const std::string& repository = "o/r") const {
    return {scratch.path(), repository, refs, 30};
  }
  static Result<bool> save(store::Caches caches, const std::string& key, const std::string& contents) {
    const auto staged = must(caches.stage());
    must(write_file(staged.path() + "/a", contents));
    return caches.add(key, "v", staged.path() + "/a");
  }
  static std::string restore(store::Caches caches, const Strings& keys, const std::string& version = "v") {
    const auto cache = must(caches.find(keys, version));
    return cache ? must(read_file(cache->archive)) : "miss";
  }
};

TEST_F(CacheStore, TriesEachRefThenEachKeyThenTheNewest) {
  const auto main = open({"main"});
  const auto topic = open({"topic", "main"});
  EXPECT_EQ(restore(main, {"k"}), "miss");
  EXPECT_THAT(must(list_directory(scratch.path())), IsEmpty());
  for (const char* key : {"k", "k-z", "k-a"}) must(save(main, key, key));
  must(save(topic, "t-1", "t-1"));

  EXPECT_EQ(restore(main, {"k"}), "k");
  EXPECT_EQ(restore(main, {"k-", "k"}), "k-a");
  EXPECT_EQ(restore(topic, {"k", "t-"}), "t-1");
  EXPECT_EQ(restore(topic, {"k-z"}), "k-z");
  EXPECT_EQ(restore(main, {"t-1"}), "miss");
  EXPECT_EQ(restore(main, {"k"}, "other version"), "miss");
  EXPECT_EQ(restore(open({"main"}, "o/other"), {"k"}), "miss");
}

TEST_F(CacheStore, OneOfSeveralSaversWins) {
  std::array<bool, 8> won{};
  {
    std::vector<std::jthread> savers;
    savers.reserve(won.size());
    for (size_t i = 0; i < won.size(); ++i) {
      savers.emplace_back([&, i] { won[i] = must(save(open({"main"}), "../k", std::to_string(i))); });
    }
  }
  EXPECT_EQ(std::ranges::count(won, true), 1);
  EXPECT_EQ(restore(open({"main"}), {"../k"}), std::to_string(std::ranges::find(won, true) - won.begin()));
}

TEST_F(CacheStore, EvictsTheLeastRecentlyUsed) {
  const auto caches = open({"main"});
  const std::string ten(10, 'x');
  for (const char* key : {"a", "b", "c"}) must(save(caches, key, ten));
  restore(caches, {"a"});
  must(save(caches, "d", ten));
  EXPECT_THAT(error_of(save(caches, "e", std::string(31, 'x'))), HasSubstr("may take 30 B"));
  EXPECT_EQ(restore(caches, {"b"}), "miss");
  for (const char* key : {"a", "c", "d"}) EXPECT_EQ(restore(caches, {key}), ten);
}

TEST_F(CacheStore, ADamagedEntryMissesAndCanBeSavedAgain) {
  auto caches = open({"main"});
  must(save(caches, "k", "whole"));
  must(write_file(must(caches.find({"k"}, "v"))->archive, "cut"));
  EXPECT_EQ(restore(caches, {"k"}), "miss");
  EXPECT_TRUE(must(save(caches, "k", "again")));
  EXPECT_EQ(restore(caches, {"k"}), "again");
}

TEST_F(CacheStore, AReservationBlocksItsKeyInItsOwnScopeForADay) {
  auto caches = open({"main"});
  EXPECT_TRUE(must(caches.reserve("k", "v")));
  EXPECT_FALSE(must(open({"main"}).reserve("k", "v")));
  EXPECT_TRUE(must(open({"topic", "main"}).reserve("k", "v")));
  EXPECT_TRUE(caches.holds("k", "v"));
  EXPECT_EQ(restore(caches, {"k"}), "miss");

  must(capture({{"find", scratch.path(), "-exec", "touch", "-d", "25 hours ago", "{}", "+"}}));
  EXPECT_TRUE(must(caches.reserve("k", "v")));
  must(save(caches, "k", "saved"));
  EXPECT_FALSE(must(caches.reserve("k", "v")));
}

TEST(CacheRateLimit, IsResetAMinuteAfterItsFirstRequest) {
  using namespace std::chrono_literals;
  store::RateLimit limit(2);
  const auto start = store::RateLimit::Clock::now();
  EXPECT_EQ(limit.admit(start), 0);
  EXPECT_EQ(limit.admit(start + 10s), 0);
  EXPECT_EQ(limit.admit(start + 20s), 40);
  EXPECT_EQ(limit.admit(start + 60s), 0);
}

TEST(CacheMode, IsReadForAnUntrustedEventOnTheDefaultBranch) {
  EXPECT_EQ(store::default_cache_mode("pull_request_target", true), "read");
  EXPECT_EQ(store::default_cache_mode("pull_request", false), "");
  EXPECT_EQ(store::default_cache_mode("push", true), "");
}

TEST(CacheKeys, FollowGitHubsLimits) {
  EXPECT_TRUE(store::check_cache_keys(Strings(10, std::string(511, 'k') + "ü")));
  EXPECT_THAT(error_of(store::check_cache_keys({std::string(513, 'k')})), HasSubstr("512"));
  EXPECT_THAT(error_of(store::check_cache_keys(Strings(11, "k"))), HasSubstr("10 keys"));
}

TEST(ServiceRedirects, ExemptsTheLoopbackOnlyBehindAProxy) {
  const auto redirected = [](StringMap environment) {
    ServiceRedirects{"http://127.0.0.1:1/key", "/f"}.apply(environment);
    return value_or(environment, "NO_PROXY") + " " + value_or(environment, "no_proxy");
  };
  EXPECT_EQ(redirected({{"NO_PROXY", "a"}}), "a ");
  EXPECT_EQ(redirected({{"HTTP_PROXY", "p"}}), "127.0.0.1 127.0.0.1");
  EXPECT_EQ(redirected({{"https_proxy", "p"}, {"no_proxy", "a"}}), "a,127.0.0.1 a,127.0.0.1");
}

// A forge whose job is an agent running in this process.
struct Served : testing::Test {
  TemporaryDirectory scratch = must(TemporaryDirectory::create());
  store::Artifacts artifacts{scratch.path() + "/artifacts"};
  store::Caches caches{scratch.path() + "/caches", "o/r", {"main"}};
  Pipe out = must(make_pipe());
  Pipe back = must(make_pipe());
  agent::Connection far{std::move(out.read), std::move(back.write), agent::Connection::Side::agent};
  std::jthread inner_agent{[this] {
    agent::serve(far);
    far.hang_up();
  }};
  agent::Client job{std::move(back.read), std::move(out.write)};
  TemporaryDirectory others = must(TemporaryDirectory::create());
  store::Publisher publisher{others.path(), {}};
  store::Snapshot snapshot{{}, "", ""};
  Remotes remotes{snapshot, others.path()};
  std::unique_ptr<Access> access =
      must(Access::open(job, others.path(), {artifacts, caches, scratch.path()}, {publisher, remotes}));

  Served() { std::signal(SIGPIPE, SIG_IGN); }

  Fd send(const std::string& bytes) const {
    const auto url = access->variables().at("ACTIONS_RESULTS_URL");
    const sockaddr_in address{
        AF_INET, htons(std::stoi(url.substr(url.rfind(':') + 1))), {htonl(INADDR_LOOPBACK)}};
    Fd peer(socket(AF_INET, SOCK_STREAM, 0));
    EXPECT_EQ(connect(peer.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
    must(write_all(peer.get(), bytes));
    return peer;
  }
  std::string ask(const std::string& bytes) const { return must(read_all(send(bytes).get())); }
  std::string call(const std::string& method, const std::string& body) const {
    return fmt::format(
        "POST /twirp/github.actions.results.api.v1.{} HTTP/1.1\r\nAuthorization: Bearer {}\r\n"
        "Transfer-Encoding: chunked\r\n\r\n{:x}\r\n{}\r\n0\r\n\r\n",
        method, access->token(), body.size(), body);
  }
};

TEST_F(Served, AnswersBadRequestsWithErrors) {
  EXPECT_THAT(ask("not HTTP\r\n\r\n"), StartsWith("HTTP/1.1 400"));
  EXPECT_THAT(ask("GET /blobs/artifacts/%zz%4?sig&=&a=% HTTP/1.1\r\nEmpty:\r\n\r\n"),
              StartsWith("HTTP/1.1 401"));
  EXPECT_THAT(ask(call("Nothing", "{}")), StartsWith("HTTP/1.1 404"));
  EXPECT_THAT(ask(call("CacheService/CreateCacheEntry", "[")), HasSubstr("must be a JSON object"));
  EXPECT_THAT(ask(call("CacheService/CreateCacheEntry", std::string(2'000'000, ' '))),
              HasSubstr("is larger than"));
}

TEST_F(Served, ReservesCacheKeysWithinTheRateLimit) {
  const auto create = call("CacheService/CreateCacheEntry", R"({"key": "k", "version": "v"})");
  EXPECT_THAT(ask(create), HasSubstr("signed_upload_url"));
  EXPECT_THAT(ask(create), StartsWith("HTTP/1.1 409"));
  while (caches.uploads().admit() == 0) {
  }
  EXPECT_THAT(ask(create), testing::AllOf(StartsWith("HTTP/1.1 429"), HasSubstr("Retry-After: ")));
  const auto find = call("CacheService/GetCacheEntryDownloadURL", R"({"key": "k", "version": "v"})");
  EXPECT_THAT(ask(find), StartsWith("HTTP/1.1 200"));
  while (caches.downloads().admit() == 0) {
  }
  EXPECT_THAT(ask(find), StartsWith("HTTP/1.1 429"));
}

TEST_F(Served, ServesMoreConnectionsThanItHoldsAtOnce) {
  const auto request = call("ArtifactService/ListArtifacts", "{}");
  std::vector<Fd> peers(100);
  for (auto& peer : peers) peer = send(request.substr(0, 100));
  for (const auto& peer : peers) {
    must(write_all(peer.get(), request.substr(100)));
    EXPECT_THAT(must(read_all(peer.get())), HasSubstr(R"({"artifacts":[]})"));
  }
}

TEST_F(Served, EndsWithARequestAndAnUploadUnderWay) {
  const Fd stalled = send("POST / HTTP/1.1\r\nContent-Length: 9\r\n\r\nhalf");
  EXPECT_THAT(ask(call("ArtifactService/CreateArtifact", R"({"name": "a"})")),
              HasSubstr("signed_upload_url"));
  access.reset();
  EXPECT_EQ(must(read_all(stalled.get())), "");
  EXPECT_THAT(must(list_directory(scratch.path())), IsEmpty());
}

}  // namespace
}  // namespace wheelmill::forge
