#include "remote/policy.hpp"

#include "hash/sha256.hpp"
#include "remote/stores/aws_signature.hpp"
#include "remote/stores/store.hpp"
#include "support/support.hpp"

namespace wheelmill::remote {
namespace {

std::string outline_of(const Choice& choice, const Trigger& trigger) {
  const auto policy = policy_for(choice, trigger);
  return fmt::format("{}{}|{}|{}", policy.rights.may_read ? "r" : "", policy.rights.may_write ? "w" : "",
                     policy.scope, policy.local_scope);
}

TEST(Policies, FollowTheTrigger) {
  const Choice s3{"s3://b"};
  const Choice github{"github"};
  EXPECT_EQ(outline_of(s3, {}), "rw||");
  EXPECT_EQ(outline_of(s3, {"push", "refs/heads/main"}), "rw||");
  EXPECT_EQ(outline_of(s3, {"push", "refs/tags/v1"}), "rw|refs/tags/v1|private:refs/tags/v1");
  EXPECT_EQ(outline_of(s3, {"release", "refs/heads/x"}), "rw|refs/heads/x|private:refs/heads/x");
  EXPECT_EQ(outline_of({}, {"push", "refs/tags/v1"}), "rw|refs/tags/v1|local");
  EXPECT_EQ(outline_of(s3, {"pull_request", "refs/pull/1/merge"}), "r||untrusted:refs/pull/1/merge");
  EXPECT_EQ(outline_of(s3, {"workflow_run", "main"}), "r||untrusted:main");
  EXPECT_EQ(outline_of(github, {"pull_request", "refs/pull/1/merge"}), "rw||untrusted:refs/pull/1/merge");
  EXPECT_EQ(outline_of(github, {"pull_request_target", "main"}), "r||untrusted:main");
}

TEST(Policies, FollowTheUserButNotBeyondTheCacheMode) {
  EXPECT_EQ(outline_of({"s3://b", "shared"}, {"push", "refs/tags/v1"}), "rw||");
  EXPECT_EQ(outline_of({"s3://b", "nightly"}, {}), "rw|nightly|private:nightly");
  EXPECT_EQ(outline_of({"s3://b", "n"}, {"pull_request", "p"}), "r|n|private:n for p");
  EXPECT_EQ(outline_of({"s3://b", "", "write"}, {"pull_request", "p"}), "rw||untrusted:p");
  EXPECT_EQ(outline_of({"s3://b", "", "write"}, {"push", "main", "read"}), "r||");
}

TEST(Choices, PreferFlagsToVariablesToTheConfiguration) {
  const StringMap variables{{"WHEELMILL_REMOTE", "s3://variable\r\n"}};
  const Choice configured{"s3://configured", "scope"};
  EXPECT_EQ(must(choose({"github"}, variables, configured)).url, "github");
  EXPECT_EQ(must(choose({}, variables, configured)).url, "s3://variable");
  EXPECT_EQ(must(choose({"none"}, variables, configured)).url, "");
  EXPECT_EQ(must(choose({}, {}, configured)).scope, "scope");
  EXPECT_THAT(error_of(choose({.mode = "rw"}, {}, {})), testing::HasSubstr("expected read, write or"));
}

TEST(Credentials, CannotAddAHeader) {
  EXPECT_TRUE(open_store("https://host", {{"WHEELMILL_REMOTE_TOKEN", "token\r\n"}}));
  EXPECT_EQ(error_of(open_store("https://host", {{"WHEELMILL_REMOTE_TOKEN", "a\nHost: b"}})),
            "WHEELMILL_REMOTE_TOKEN contains a line break or another control character");
}

RC_GTEST_PROP(StoreUrls, NeverShowALogin, (const std::string& scheme, const std::string& rest)) {
  RC_ASSERT(!error_of(open_store(scheme + "://user:hunter2@" + rest, {})).contains("hunter2"));
  RC_ASSERT(open_store("s3://" + rest, {}).has_value() == check_store_url("s3://" + rest).has_value());
}

// The example "GET Object" of the Amazon S3 API reference.
TEST(AwsSignature, MatchesAmazonsExample) {
  const auto headers = signed_headers(
      {"GET", "/test.txt", {{"host", "examplebucket.s3.amazonaws.com"}, {"range", "bytes=0-9"}}},
      {"AKIAIOSFODNN7EXAMPLE", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY", "", "us-east-1"}, 1'369'353'600);
  EXPECT_THAT(headers.at("authorization"),
              testing::EndsWith("f0e8bdb87c964420e857bd35b5d6ed310bd44f0170aba48dd91039c6036bdb41"));
}

// Test case 6 of RFC 4231.
TEST(Hmac, HashesAKeyThatIsLongerThanABlock) {
  EXPECT_EQ(hash::to_hex(hash::hmac(std::string(131, '\xaa'),
                                    "Test Using Larger Than Block-Size Key - Hash Key First")),
            "60e431591ee0b67f0d8a26aacbf5b77f8e0bc6213728c5140546040f0ee37f54");
}

}  // namespace
}  // namespace wheelmill::remote
