#include "backend/runners.hpp"
#include "support/support.hpp"

namespace wheelmill::backend {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Runners, EveryLabelMustFitTheMachine) {
  const Runners x86{{{"gpu", Backend::host}}, Backend::sandbox, "X64"};
  const Runners arm{{}, Backend::sandbox, "ARM64"};
  EXPECT_EQ(must(choose_backend(x86, {"self-hosted", "Linux", "X64"})), Backend::sandbox);
  EXPECT_EQ(must(choose_backend(x86, {"self-hosted", "GPU"})), Backend::host);
  EXPECT_THAT(error_of(choose_backend(x86, {"gpu", "h100"})), HasSubstr("h100"));
  EXPECT_FALSE(choose_backend(x86, {"ubuntu-22.04-arm"}));
  EXPECT_TRUE(choose_backend(arm, {"ubuntu-22.04-arm"}));
  EXPECT_FALSE(choose_backend(arm, {"ubuntu-latest"}));
}

TEST(Runners, SaysHowThePlaceDiffersFromTheLabel) {
  const agent::JobPlace place{.os = "Linux", .arch = "X64", .glibc = "2.36"};
  EXPECT_THAT(differences({"ubuntu-22.04"}, place), ElementsAre(HasSubstr("2.36 is newer than the 2.35")));
  EXPECT_THAT(differences({"ubuntu-latest"}, place), ElementsAre());
  EXPECT_THAT(differences({"windows-2022"}, place), ElementsAre(HasSubstr("ran on Linux")));
}

}  // namespace
}  // namespace wheelmill::backend
