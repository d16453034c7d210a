#include "forge/server/forge_server.hpp"
#include "forge/server/graphql.hpp"
#include "http/multipart.hpp"
#include "http/retries.hpp"
#include "json/json.hpp"
#include "support/support.hpp"

namespace wheelmill::forge {
namespace {

http::Source in_pieces(const std::string& bytes, size_t size) {
  return [bytes, size](const Sink& sink) -> Result<> {
    for (size_t at = 0; at < bytes.size(); at += size) TRY(sink(std::string_view(bytes).substr(at, size)));
    return {};
  };
}

Result<StringMap> form_of(const std::string& bytes, size_t piece) {
  StringMap parts;
  TRY(http::read_form("multipart/form-data; boundary=\"b-b\"", in_pieces(bytes, piece),
                      [&](const http::FormPart& part) -> Sink {
                        return [&value = parts[part.name + ":" + part.file_name.value_or("")]](
                                   std::string_view more) { return value += more, Result<>(); };
                      }));
  return parts;
}

auto texts_of(const Strings& pieces) {
  return rc::gen::map(rc::gen::container<Strings>(rc::gen::elementOf(pieces)),
                      [](const Strings& chosen) { return join(chosen, ""); });
}

RC_GTEST_PROP(Form, ParsesTheSameForAnyChunkSize, ()) {
  const auto value = *texts_of({"\r\n", "\r", "--", "b-", "x", "\r\n--b"});
  RC_PRE(!value.contains("\r\n--b-b"));
  const auto form = fmt::format(
      "--b-b\r\nContent-Disposition: form-data; name=a\r\n\r\n{0}\r\n--b-b\r\n"
      "content-disposition: form-data; filename=\"x; name=y\"; name=\"f\"\r\n\r\n{0}\r\n--b-b--",
      value);
  const auto piece = *rc::gen::inRange<size_t>(1, 40);
  RC_ASSERT(must(form_of(form, piece)) == StringMap({{"a:", value}, {"f:x; name=y", value}}));
  RC_ASSERT(!form_of(form.substr(0, *rc::gen::inRange<size_t>(0, form.size())), piece));
}

Result<json::Value> echo_query(const std::string& query) {
  const auto echo = [](const json::Value& /*parent*/, const std::string& field,
                       const json::Value& arguments) {
    return field == "inner" ? json::Value(json::Array{json::Object{}})
                            : json::Value(json::to_json(arguments));
  };
  return run_graphql(query, json::Object{{"v", 7}}, echo);
}

TEST(GraphQl, ReadsAliasesArgumentsAndVariables) {
  const auto data = must(echo_query(R"q(query Q($v: Int!) { a: inner { # note
    f(n: $v, s: "x\")", o: {e: DESC, l: [1, true]}) } })q"));
  EXPECT_EQ(data["a"].array().at(0)["f"].string(), R"j({"n":7,"s":"x\")","o":{"e":"DESC","l":[1,true]}})j");
  EXPECT_THAT(error_of(echo_query("mutation { f }")), testing::HasSubstr("not \"mutation\""));
  EXPECT_THAT(error_of(echo_query("{f(a:" + std::string(100'000, '['))), testing::HasSubstr("deep"));
}

RC_GTEST_PROP(GraphQl, AnswersOrRefusesAnyText, ()) {
  const auto data =
      echo_query("{" + *texts_of({"{", "}", "(", ")", "[", ":", "$", "\"", "\\", "#", " ", "inner", "v"}));
  const bool proper = data ? data->is(json::Kind::object) : !data.error().message.empty();
  RC_ASSERT(proper);
}

RC_GTEST_PROP(AssetName, IsASafeFileNameThatStaysAsItIs, (const std::string& wanted)) {
  const auto name = store::asset_name(wanted + *texts_of({".", "/", "a", " "}));
  RC_ASSERT(!name.contains('/') && !name.starts_with('.') && !name.ends_with('.'));
  RC_ASSERT(store::asset_name(name) == name);
}

struct Published : testing::Test {
  TemporaryDirectory directory = must(TemporaryDirectory::create());
  store::Publisher publisher{directory.path(), {.run = "1"}};
  store::Snapshot snapshot{{}, "", ""};
  Remotes remotes{snapshot, directory.path()};
  ForgeServer server{"http://hub",
                     {publisher, remotes, "t", true, {}, [](const auto&) {}, [](const auto&) {}}};
  int64_t id = must(publisher.create({.repository = "o/r", .tag = "v1"}))->release.id;

  int upload(const std::string& name, const http::Source& body, const std::string& length = "") const {
    const StringMap headers{{"authorization", "token t"}, {"content-length", length}};
    return server
        .answer({"POST", fmt::format("/repos/O/R/releases/{}/assets", id), {{"name", name}}, headers, body})
        .status;
  }
};

TEST_F(Published, ARefusedUploadLeavesNothing) {
  const auto cut_short = [](const Sink& sink) -> Result<> {
    TRY(sink("half"));
    return fail("the request is cut short");
  };
  EXPECT_EQ(upload("a", cut_short), 422);
  EXPECT_EQ(upload("a", nullptr, "2147483648"), 422);
  EXPECT_EQ(upload(std::string(256, 'a'), in_pieces("x", 1)), 422);
  EXPECT_THAT(must(store::read_releases(directory.path())).at(0).assets, testing::IsEmpty());
  EXPECT_THAT(must(list_directory(directory.path() + "/1/staging")), testing::IsEmpty());
  EXPECT_EQ(upload("a", in_pieces("whole", 2)), 201);
}

TEST(RateLimit, UsesTheServerClock) {
  const auto wait = [](int status, StringMap headers) {
    headers["date"] = "Thu, 01 Jan 1970 00:01:40 GMT";
    return http::rate_limit_wait({status, headers}, 5000);
  };
  EXPECT_EQ(wait(403, {{"x-ratelimit-remaining", "0"}, {"x-ratelimit-reset", "130"}}), 30);
  EXPECT_EQ(wait(429, {{"retry-after", "Thu, 01 Jan 1970 00:01:45 GMT"}}), 5);
  EXPECT_EQ(wait(429, {}), 60);
  EXPECT_EQ(wait(403, {{"x-ratelimit-remaining", "9"}, {"x-ratelimit-reset", "130"}}), std::nullopt);
}

TEST(Addresses, LoseTheirLoginAndNothingElse) {
  EXPECT_EQ(http::without_login("https://u:p@w@host/a@b"), "https://host/a@b");
  EXPECT_EQ(http::origin_of("HTTPS://api.github.com@Other:8/x"), "https://other:8");
}

}  // namespace
}  // namespace wheelmill::forge
