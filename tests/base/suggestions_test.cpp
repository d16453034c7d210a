#include "base/suggestions.hpp"

#include "support/support.hpp"

namespace wheelmill {
namespace {

TEST(Suggestions, SuggestsOnlyWhatIsClose) {
  EXPECT_EQ(offer_choices("zzz", {"run", "uses", "with"}, "keys"),
            R"(the keys are "run", "uses" and "with")");
  EXPECT_THAT(offer_choices("Runs_on", {"run", "runs-on"}, "keys"), testing::HasSubstr("mean \"runs-on\""));
}

}  // namespace
}  // namespace wheelmill
