#include "base/numbers.hpp"

#include "support/support.hpp"

namespace wheelmill {
namespace {

TEST(Numbers, TakesOnlyTheLeadingNumber) {
  std::string_view text = "1.5G";
  EXPECT_EQ(take_number<double>(text), 1.5);
  EXPECT_FALSE(take_number<int>(text));
  EXPECT_EQ(text, "G");
}

TEST(Numbers, RefusesOtherTextAndOverflow) {
  EXPECT_EQ(parse_number<uint8_t>("fF", 16), 255);
  for (const char* text : {"", " 1", "+1", "-1", "1x", "256"})
    EXPECT_FALSE(parse_number<uint8_t>(text)) << text;
}

}  // namespace
}  // namespace wheelmill
