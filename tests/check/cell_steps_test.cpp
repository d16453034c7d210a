#include "check/cells/cell_steps.hpp"

#include "json/json.hpp"
#include "support/support.hpp"
#include "workflow/load.hpp"

namespace wheelmill::check {
namespace {

// Formats each command of a one-step job as its words, with "?" in front if it may not run.
Strings cell_commands_of(const std::string& script) {
  const auto loaded = workflow::load_workflow(
      "w.yml",
      fmt::format("on: push\njobs: {{a: {{runs-on: x, strategy: {{matrix: {{v: [7]}}}}, steps: [run: {}]}}}}",
                  json::to_json(script)));
  if (!loaded.errors.empty()) return {};
  const auto plan = must(plan::make_plan(loaded.workflow, {}));
  CellStepReader reader("", {{"GIVEN", "g"}});
  Strings lines;
  for (const auto& step : reader.steps_of(plan::all_jobs(plan)[0], plan.jobs[0].cells[0], "Linux")) {
    for (const auto& command : step.commands)
      lines.push_back((command.is_certain ? "" : "?") + join(command.words, " "));
  }
  return lines;
}

TEST(CellSteps, FillsInKnownValuesAndListsSubstitutions) {
  EXPECT_THAT(cell_commands_of("A=${{ matrix.v }}\nB=$(one $A | two $GIVEN)\nthree || four"),
              testing::ElementsAre("one 7", "two g", "?three", "?four"));
}

RC_GTEST_PROP(CellSteps, HandlesAnyScript, ()) {
  const auto piece =
      rc::gen::element<std::string>(" ", "\n", "$(", ")", "(", "'", "\"", "`", "${", "}", "A=", "$A", "-",
                                    "||", "bash", "a.sh", "/", "sudo", "${{ matrix.v }}");
  const auto script = join(*rc::gen::container<Strings>(piece), "");
  RC_ASSERT(cell_commands_of(script).size() <= script.size());
}

}  // namespace
}  // namespace wheelmill::check
