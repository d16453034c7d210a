#include "plan/plan.hpp"

#include "json/json.hpp"
#include "plan/event.hpp"
#include "plan/matrix.hpp"
#include "plan/pattern.hpp"
#include "support/support.hpp"
#include "workflow/load.hpp"

namespace wheelmill::plan {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using workflow::Workflow;

Workflow load(std::string_view text) {
  auto loaded = workflow::load_workflow("w.yml", text);
  if (!loaded.errors.empty()) throw std::runtime_error(render(loaded.errors[0], loaded.text));
  return std::move(loaded.workflow);
}

Workflow triggered_by(std::string_view on) {
  return load(fmt::format("on: {}\njobs: {{a: {{runs-on: x}}}}", on));
}

expr::Scope scope_of(std::string_view json) { return {.contexts = must(json::from_json(json)).object()}; }

Result<Expansion> expand(std::string_view keys, const expr::Scope& scope = {}) {
  return expand_job(load(fmt::format("on: push\njobs:\n  a: {{{}}}", keys)).jobs[0], scope);
}

// Formats each cell as its name and its matrix values.
Strings cells_of(std::string_view matrix) {
  const auto expansion = expand(fmt::format("runs-on: x, strategy: {{matrix: {}}}", matrix));
  if (!expansion) return {expansion.error().message};
  Strings cells;
  for (const auto& cell : expansion->cells)
    cells.push_back(cell.name + " " + replace_all(to_json(cell.matrix), "\"", ""));
  return cells;
}

// Formats each job as "id: the names of its cells; the reason".
Strings outline(const Plan& plan) {
  Strings lines;
  for (const auto& planned : plan.jobs) {
    Strings names;
    for (const auto& cell : planned.cells) names.push_back(cell.name);
    const auto* mark = planned.outlook == Outlook::runs      ? ""
                       : planned.outlook == Outlook::skipped ? "-"
                                                             : "?";
    lines.push_back(fmt::format("{}{}: {}; {}", mark, planned.job->id, join(names, ", "), planned.reason));
  }
  return lines;
}

TEST(Pattern, MatchesAsGitHubsFiltersDo) {
  const std::vector<std::tuple<std::string, Strings, Strings>> cases = {
      {"rel/*", {"rel/a", "rel/"}, {"rel/a/b", "Rel/a", "xrel/a"}},
      {"rel/**", {"rel/a", "rel/a/b"}, {"rel"}},
      {"**.cu", {"a.cu", "x/y/a.cu"}, {"a.cuh"}},
      {"**/setup.py", {"setup.py", "x/y/setup.py"}, {"mysetup.py"}},
      {"src/**/*.h", {"src/a.h", "src/x/y/a.h"}, {"a.h"}},
      {"*.cuh?", {"a.cu", "a.cuh"}, {"a.cuhh", "a.cuhx"}},
      {"v[0-9]+.[12x]", {"v1.2", "v10.x"}, {"v.1", "v1.3", "v1x2"}},
      {"c\\+\\+é?", {"c++", "c++é"}, {"cc"}},
  };
  for (const auto& [pattern, good, bad] : cases) {
    for (const auto& text : good) EXPECT_TRUE(matches_pattern(pattern, text)) << pattern << " " << text;
    for (const auto& text : bad) EXPECT_FALSE(matches_pattern(pattern, text)) << pattern << " " << text;
  }
  EXPECT_FALSE(matches_pattern("*a*a*a*a*a*a*a*a*a*a*a*a*b", std::string(1000, 'a')));
  EXPECT_FALSE(matches_patterns({{"a*"}, {"!ab*"}, {"abc"}}, "abd"));
  EXPECT_TRUE(matches_patterns({{"a*"}, {"!ab*"}, {"abc"}}, "abc"));
}

TEST(Event, IsChosenWithoutItsFilters) {
  const auto chosen = [](std::string_view on, const EventRequest& request) {
    const auto event = must(choose_event(triggered_by(on), request));
    return event.name + "/" + event.activity;
  };
  const EventRequest main{.ref = "refs/heads/main"};
  EXPECT_EQ(chosen("{push: {tags: v*}}", main), "push/");
  EXPECT_EQ(chosen("[pull_request, workflow_dispatch, push]", main), "push/");
  EXPECT_EQ(chosen("{push: {tags: v*}, workflow_dispatch: }", main), "workflow_dispatch/");
  EXPECT_EQ(chosen("{workflow_dispatch: {inputs: {a: {required: true}}}, pull_request: }", main),
            "pull_request/opened");
  EXPECT_EQ(chosen("{push: , workflow_call: {inputs: {a: {type: string}}}}", {.inputs = {{"a", "1"}}}),
            "workflow_call/");
  EXPECT_EQ(chosen("{workflow_dispatch: , release: {types: created}}", {.ref = "refs/tags/v1"}),
            "release/created");
}

TEST(Event, ExplicitEventMustPassItsFilters) {
  const auto refusal = [](std::string_view on, const EventRequest& request) {
    return error_of(choose_event(triggered_by(on), request));
  };
  EventRequest branch{.name = "push", .ref = "refs/heads/main"};
  const EventRequest tag{.name = "push", .ref = "refs/tags/v1", .changed_files = Strings{}};
  EXPECT_EQ(refusal("{push: {branches: 'rel/**'}}", branch),
            R"(push does not start this workflow for the branch "main": its `branches` filter is "rel/**")");
  EXPECT_THAT(refusal("{push: {branches-ignore: m*}}", branch), HasSubstr("`branches-ignore`"));
  EXPECT_THAT(refusal("{push: {tags: '**'}}", branch), HasSubstr("`tags`"));
  EXPECT_THAT(refusal("{push: {branches: '**'}}", tag), HasSubstr("the tag \"v1\""));
  EXPECT_THAT(refusal("release", branch), HasSubstr("the event \"push\" does not start"));
  EXPECT_EQ(refusal("{push: {tags: v*, paths: src/**}}", tag), "no error");
  EXPECT_EQ(refusal("{push: {paths: src/**}}", branch), "no error");
  branch.changed_files = Strings{"docs/a.md", "b.md"};
  EXPECT_THAT(refusal("{push: {paths: src/**}}", branch), HasSubstr("2 changed files"));
  EXPECT_THAT(refusal("{push: {paths-ignore: '**.md'}}", branch), HasSubstr("`paths-ignore`"));
  EXPECT_EQ(refusal("{push: {paths-ignore: docs/**}}", branch), "no error");
  EXPECT_EQ(refusal("{pull_request: {branches: main}}",
                    {.name = "pull_request", .ref = "refs/heads/x", .base_branch = "main"}),
            "no error");
  EXPECT_THAT(refusal("pull_request", {.name = "pull_request", .activity = "closed"}),
              HasSubstr("\"closed\""));
}

TEST(Event, InputsGetTheirTypes) {
  const auto inputs = [](std::string_view on, const StringMap& given) {
    const auto workflow = triggered_by(on);
    const auto value =
        resolve_inputs(workflow, must(choose_event(workflow, {})), given, scope_of(R"({"vars": {"v": 7}})"));
    return value ? to_json(*value) : value.error().message;
  };
  const auto* dispatch = R"({workflow_dispatch: {inputs: {tag: {required: true}, py: {default: 3.10},
    dry: {type: boolean}, n: {type: number, default: 2}, os: {type: choice, options: [a, b]}}}})";
  EXPECT_EQ(inputs(dispatch, {{"TAG", "v1"}}), R"({"tag":"v1","py":"3.10","dry":false,"n":2,"os":"a"})");
  EXPECT_EQ(inputs(dispatch, {{"tag", "1"}, {"dry", "true"}, {"n", "0.5"}, {"os", "b"}}),
            R"({"tag":"1","py":"3.10","dry":true,"n":0.5,"os":"b"})");
  EXPECT_EQ(inputs(dispatch, {}), R"(the input "tag" is required)");
  EXPECT_EQ(inputs(dispatch, {{"tga", "1"}}), R"(workflow_dispatch has no input called "tga")");
  for (const auto* name : {"dry", "n", "os"}) {
    EXPECT_THAT(inputs(dispatch, {{"tag", "1"}, {name, "c"}}), HasSubstr("cannot be \"c\"")) << name;
  }
  EXPECT_EQ(
      inputs("{workflow_call: {inputs: {a: {type: number}, b: {type: string, default: '${{ vars.v }}'}}}}",
             {}),
      R"({"a":0,"b":"7"})");
  EXPECT_EQ(to_json(inputs_as_text(json::Object{{"dry", false}})), R"({"dry":"false"})");
}

TEST(Matrix, ExcludesAndThenIncludes) {
  EXPECT_THAT(cells_of("{x: [a, b], y: [3.10, '3.10']}"),
              ElementsAre("a (a, 3.1) {x:a,y:3.1}", "a (a, 3.10) {x:a,y:3.10}", "a (b, 3.1) {x:b,y:3.1}",
                          "a (b, 3.10) {x:b,y:3.10}"));
  EXPECT_THAT(cells_of("{gpu: [{name: t4, sm: 75}, {name: h100, sm: 90}], exclude: [gpu: {sm: '75'}]}"),
              ElementsAre("a (h100, 90) {gpu:{name:h100,sm:90}}"));
  EXPECT_THAT(
      cells_of("{x: [a, b, c], exclude: [x: C], include: [k: 1, {x: b, k: 2}, {k: 3, x: c}, {x: c, j: 4}]}"),
      ElementsAre("a (a) {x:a,k:1}", "a (b) {x:b,k:2}", "a (c, 3) {x:c,k:3}", "a (c, 4) {x:c,j:4}"));
  EXPECT_THAT(cells_of("{include: [x: a, x: b]}"), ElementsAre("a (a) {x:a}", "a (b) {x:b}"));
  EXPECT_THAT(cells_of("{x: [a], exclude: [x: a]}"), ElementsAre("a null"));
  EXPECT_THAT(cells_of("{x: \"${{ fromJSON('[]') }}\"}"), ElementsAre(R"(the matrix key "x" has no values)"));
  EXPECT_THAT(cells_of("{x: [" + std::string(200, 'v') + "]}"),
              ElementsAre(StartsWith("a (" + std::string(94, 'v') + "... ")));
}

TEST(Matrix, RejectsHugeMatricesWithoutExpandingThem) {
  std::string axes;
  for (int i = 0; i < 8; ++i) axes += fmt::format("k{}: [0, 1], ", i);
  EXPECT_EQ(cells_of("{" + axes + "}").size(), 256);
  EXPECT_THAT(cells_of("{" + axes + "include: [k0: 2]}"), ElementsAre("the matrix has more than 256 cells"));
  for (int i = 8; i < 70; ++i) axes += fmt::format("k{}: [0, 1], ", i);
  EXPECT_THAT(cells_of("{" + axes + "}"), ElementsAre("the matrix has more than 256 cells"));
  EXPECT_THAT(cells_of("{" + axes + "exclude: [k69: 0, k69: 1]}"),
              ElementsAre(HasSubstr("too many combinations")));
}

RC_GTEST_PROP(Matrix, KeepsExactlyTheCombinationsThatAreNotExcluded, ()) {
  const auto digit = [] { return *rc::gen::resize(100, rc::gen::inRange(0, 4)); };
  const json::Array values = {0, 1, 2, 3};
  const Strings keys = {"a", "b", "c", "d"};
  json::Array excludes;
  for (int count = digit(); count > 0; --count)
    excludes.emplace_back(json::Object{{keys[digit()], digit()}, {keys[digit()], digit()}});

  json::Array expected;
  for (int i = 0; i < 256; ++i) {
    const json::Value cell = json::Object{{"a", i / 64}, {"b", i / 16 % 4}, {"c", i / 4 % 4}, {"d", i % 4}};
    const auto matches = [&](const json::Value& rule) {
      return std::ranges::all_of(rule.object(),
                                 [&](const auto& member) { return cell[member.first] == member.second; });
    };
    if (std::ranges::none_of(excludes, matches)) expected.push_back(cell);
  }
  json::Array actual;
  const json::Object matrix{
      {"a", values}, {"b", values}, {"c", values}, {"d", values}, {"exclude", excludes}};
  for (const auto& combination : must(expand_matrix(matrix))) actual.emplace_back(combination.values);
  RC_ASSERT(to_json(actual) == to_json(expected));
}

TEST(Cells, HaveTheirStrategyNameAndRunner) {
  const auto expansion =
      must(expand(R"(name: 'on ${{ matrix.os }}', runs-on: {group: gpu, labels: [linux, '${{ matrix.os }}']},
    strategy: {fail-fast: false, max-parallel: 1, matrix: '${{ fromJSON(needs.list.outputs.cells) }}'})",
                  scope_of(R"({"needs": {"list": {"outputs": {"cells": "{\"os\": [\"p\", \"q\"]}"}}}})")));
  const auto& cell = expansion.cells.at(1);
  EXPECT_EQ(cell.name, "on q");
  EXPECT_EQ(cell.runs_on, (Strings{"linux", "q"}));
  EXPECT_EQ(cell.runner_group, "gpu");
  EXPECT_EQ(to_json(cell.strategy), R"({"fail-fast":false,"job-index":1,"job-total":2,"max-parallel":1})");
  EXPECT_EQ(to_json(must(expand("runs-on: x")).cells.at(0).strategy),
            R"({"fail-fast":true,"job-index":0,"job-total":1,"max-parallel":1})");
  EXPECT_THAT(error_of(expand("runs-on: '${{ matrix.os }}'")), HasSubstr("an empty value"));
  EXPECT_THAT(error_of(expand("runs-on: []")), HasSubstr("names no runner"));
}

TEST(Plan, SaysWhyAJobWouldNotRun) {
  const auto workflow = load(R"(on: push
jobs:
  late: {runs-on: x, needs: first, name: '${{ needs.first.outputs.name }}'}
  first: {runs-on: x}
  never: {runs-on: x, if: github.event_name == 'release'}
  anyway: {runs-on: x, needs: never, if: always()}
  after: {runs-on: x, needs: anyway}
  rescue: {runs-on: x, needs: first, if: failure()}
  maybe: {runs-on: x, needs: first, if: needs.first.outputs.go}
  then: {runs-on: x, needs: maybe}
  computed: {runs-on: x, needs: first, strategy: {matrix: '${{ fromJSON(needs.first.outputs.m) }}'}}
)");
  EXPECT_THAT(outline(must(make_plan(workflow, {}))),
              ElementsAre("first: first; ", "late: ${{ needs.first.outputs.name }}; ",
                          "-never: ; its condition is false: github.event_name == 'release'",
                          "anyway: anyway; ", R"(-after: ; it depends on "never", which would not run)",
                          "-rescue: ; its condition is false unless a job fails or is cancelled: failure()",
                          "?maybe: maybe; its condition depends on earlier jobs: needs.first.outputs.go",
                          R"(?then: then; it depends on "maybe", which may not run)",
                          "?computed: ; its matrix depends on earlier jobs"));
  EXPECT_THAT(outline(must(make_plan(workflow, {}, {.jobs = {"THEN"}}))),
              ElementsAre(StartsWith("first"), StartsWith("?maybe"), StartsWith("?then")));
  EXPECT_EQ(error_of(make_plan(workflow, {}, {.jobs = {"frist"}})), R"(there is no job called "frist")");
  EXPECT_EQ(error_of(make_plan(workflow, {}, {.matrix = {{"py", "3.12"}}})), "no error");
}

TEST(Plan, KeepsOnlyTheSelectedCells) {
  const auto workflow = load(R"(on: push
jobs:
  a: {runs-on: x}
  b: {runs-on: x, strategy: {matrix: {gpu: [sm: 80, sm: 90a], py: [3.9, 3.10, 3.11]}}}
)");
  EXPECT_THAT(
      outline(must(make_plan(workflow, {}, {.matrix = {{"gpu.sm", "90a"}, {"py", "3.9"}, {"py", "3.10"}}}))),
      ElementsAre("a: a; ", "b: b (90a, 3.9), b (90a, 3.1); "));
  EXPECT_EQ(make_plan(workflow, {}, {.matrix = {{"gpu.sm", "75"}}}).error().help,
            R"(the values of the key are "80" and "90a")");
  EXPECT_THAT(make_plan(workflow, {}, {.matrix = {{"gpu", "80"}}}).error().help,
              HasSubstr(R"("gpu.sm" and "py")"));
}

TEST(Plan, AFailureOrSkipAffectsEveryLaterJob) {
  const auto skipped = after_need({}, "skipped", {});
  EXPECT_FALSE(skipped.success || skipped.failure);
  const auto past_a_failure = after_need({}, "success", after_need({}, "failure", {}));
  EXPECT_TRUE(past_a_failure.failure && !past_a_failure.success);
  EXPECT_TRUE(after_need({}, "success", {}).success);
}

TEST(Plan, CountsTheCellsOfTheReferenceWorkflows) {
  const auto directory = shared_path("workflows");
  if (!directory) GTEST_SKIP() << "the reference workflows are not here";
  const auto most_cells = [&](const std::string& name) {
    const auto workflow = load(must(read_file(fmt::format("{}/{}.yml", *directory, name))));
    size_t most = 0;
    for (const auto& planned : must(make_plan(workflow, {})).jobs)
      most = std::max(most, planned.cells.size());
    return most;
  };
  EXPECT_EQ(most_cells("flash-attention-publish"), 20);
  EXPECT_EQ(most_cells("flash-attention-windows"), 4);
  EXPECT_EQ(most_cells("xformers-gpu-test"), 2);
  EXPECT_NO_THROW(most_cells("xformers-rocm-ci"));
  EXPECT_NO_THROW(most_cells("pytorch-cpu"));
}

}  // namespace
}  // namespace wheelmill::plan
