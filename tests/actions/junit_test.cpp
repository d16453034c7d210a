#include "actions/testing/junit.hpp"

#include "support/support.hpp"

namespace wheelmill::actions {
namespace {

constexpr std::string_view maven_report = R"xml(<?xml version="1.0"?>
<testsuites><testsuite name="outer"><testsuite name="inner">
  <testcase classname="org.app.SumTest" name="adds" time="0.5">
    <failure><![CDATA[expected 2
but was 3
  at org.junit.Assert.fail(Assert.java:88)
  at org.app.SumTest.adds(SumTest.java:17)]]></failure>
  </testcase>
  <testcase name="off" status="disabled"><failure/></testcase>
  <testcase name="placed" file="a.cc" line="9" time="nan"><error message="x &lt; y"/></testcase>
</testsuite></testsuite></testsuites>)xml";

TEST(Junit, ReadsNestedSuitesAndLocatesFailures) {
  const auto tests = must(parse_junit(maven_report));
  ASSERT_EQ(tests.size(), 3U);
  EXPECT_EQ(std::tie(tests[0].message, tests[0].file, tests[0].line),
            std::tuple("expected 2\nbut was 3", "SumTest.java", 17));
  EXPECT_EQ(tests[1].outcome, TestCase::Outcome::skipped);
  EXPECT_EQ(std::tie(tests[2].message, tests[2].file, tests[2].line, tests[2].seconds),
            std::tuple("x < y", "a.cc", 9, 0.0));
  EXPECT_THAT(error_of(parse_junit("<coverage/>")), testing::HasSubstr("no test suite"));
}

RC_GTEST_PROP(Junit, ADamagedReportNeverHasExtraTests, ()) {
  std::string xml(maven_report);
  xml.erase(*rc::gen::inRange<size_t>(0, xml.size()), *rc::gen::inRange<size_t>(0, 40));
  RC_ASSERT(parse_junit(xml).value_or(std::vector<TestCase>{}).size() <= 3U);
}

}  // namespace
}  // namespace wheelmill::actions
