#include "workflow/action_version.hpp"

#include "support/support.hpp"
#include "workflow/load.hpp"

namespace wheelmill::workflow {
namespace {

// Returns the version of the action in a step that is written as "- uses: actions/download-artifact@REST".
std::string version_named_by(const std::string& rest) {
  const auto loaded = load_workflow(
      "w.yml",
      "on: push\r\njobs:\r\n  a:\r\n    runs-on: x\r\n    steps:\r\n    - uses: actions/download-artifact@" +
          rest);
  const auto version = version_of(std::get<UsesStep>(loaded.workflow.jobs.at(0).steps.at(0).body).uses);
  return version ? tag_of(*version) : "unknown";
}

TEST(ActionVersion, ComesFromTheRefOrTheCommitOrTheComment) {
  const std::string release = "d3f86a106a0bac45b974a628896c90dbdf5c8093";
  const std::string other(40, '1');
  for (const auto& [rest, version] : StringMap{
           {"v4 # v5", "v4"},
           {"4.1", "v4.1"},
           {"v3.1.0-node20", "v3.1.0"},
           {"releases/v1", "v1"},
           {"main # v4", "unknown"},
           {release, "v4.3.0"},
           {to_upper(release) + " # v5.0.0", "v4.3.0"},
           {other, "unknown"},
           {other + " #v4.1.7 is the last good one", "v4.1.7"},
           {other + " # ratchet:actions/download-artifact@v4", "v4"},
           {other + " # 2024-01-05", "unknown"},
           {other + "\r\n    # v4", "unknown"},
       }) {
    EXPECT_EQ(version_named_by(rest), version) << rest;
  }
}

TEST(ActionVersion, AShortTagIsTheNewestReleaseOfItsSeries) {
  EXPECT_GT(parse_action_version("v6"), parse_action_version("v6.0.2"));
  EXPECT_LT(parse_action_version("v6"), parse_action_version("v7.0.0"));
  EXPECT_LT(parse_action_version("v6.9.0"), parse_action_version("v6.10"));
}

RC_GTEST_PROP(ActionVersion, SurvivesBeingWrittenAsATag, ()) {
  const auto ref = *rc::gen::container<std::string>(rc::gen::elementOf(std::string("v0199..-/")));
  const auto version = parse_action_version(ref.substr(0, 6));
  if (version) RC_ASSERT(parse_action_version(tag_of(*version)) == version);
}

}  // namespace
}  // namespace wheelmill::workflow
