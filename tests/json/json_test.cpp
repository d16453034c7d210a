#include "json/json.hpp"

#include <cmath>

#include "base/unicode.hpp"
#include "support/support.hpp"

namespace wheelmill::json {

std::ostream& operator<<(std::ostream& out, const Value& value) { return out << to_json(value); }

namespace {

TEST(Object, KeepsOrderAndIgnoresCaseAtAnySize) {
  Object object;
  for (int i = 0; i < 30; ++i) {
    object.set(fmt::format("ké{}", i), -1);
    object.set(fmt::format("KÉ{}", i), i);
    ASSERT_EQ(object.size(), i + 1);
    EXPECT_EQ(*object.find("Ké0"), 0);
    EXPECT_EQ(*(object.end() - 1), Object::Member(fmt::format("ké{}", i), i));
  }
}

TEST(Json, WritesAndAcceptsOnlyValidJson) {
  EXPECT_EQ(to_json(Array{"a\xff\xc3\x01\"", NAN, Object{{"k", true}}}),
            R"(["a��\u0001\"",null,{"k":true}])");
  EXPECT_EQ(must(from_json(R"("\ud83d\ude00 \ud83d")")), "😀 �");
  for (const auto* text : {"", "[1,]", "{a:1}", "'a'", "01", "1 2", "\"\n\"", R"("\x")", "tru", "1."}) {
    EXPECT_FALSE(from_json(text)) << text;
  }
}

RC_GTEST_PROP(Json, AnyBytesBecomeUtf8ThatRoundTrips, (const std::string& bytes)) {
  const auto json = to_json(Object{{bytes, Array{bytes}}}, JsonStyle::pretty);
  for (std::string_view rest = json; !rest.empty();) RC_ASSERT(take_character(rest).has_value());
  RC_ASSERT(to_json(must(from_json(json)), JsonStyle::pretty) == json);
}

TEST(Json, LimitsNesting) {
  EXPECT_THAT(error_of(from_json(std::string(10000, '['))), testing::HasSubstr("100 deep"));
}

}  // namespace
}  // namespace wheelmill::json
