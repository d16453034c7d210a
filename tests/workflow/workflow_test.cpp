#include <algorithm>
#include <map>
#include <set>

#include "json/json.hpp"
#include "support/support.hpp"
#include "workflow/load.hpp"
#include "workflow/model/action.hpp"
#include "workflow/model/call.hpp"

namespace wheelmill::workflow {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

// Formats each error as "LINE:COLUMN message".
Strings summary(const std::vector<Error>& errors) {
  Strings lines;
  for (const auto& error : errors) {
    EXPECT_NE(error.help, "") << error.message;
    lines.push_back(fmt::format("{}:{} {}", error.span.line, error.span.column, error.message));
  }
  return lines;
}

Strings errors_in(std::string_view text) { return summary(load_workflow("w.yml", text).errors); }

Workflow valid(std::string_view text) {
  auto loaded = load_workflow("w.yml", text);
  if (!loaded.errors.empty()) throw std::runtime_error(render(loaded.errors[0], loaded.text));
  return std::move(loaded.workflow);
}

// Returns a workflow with one job. The given keys are added to the job, starting on line 5.
std::string with_job(std::string_view keys) {
  return "on: push\njobs:\n  a:\n    runs-on: x\n    " + replace_all(keys, "\n", "\n    ") + "\n";
}

Job job_with(std::string_view keys) { return valid(with_job(keys)).jobs.at(0); }

expr::Scope scope_of(std::string_view json) { return {.contexts = must(json::from_json(json)).object()}; }

std::string repeat(std::string_view text, size_t times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

constexpr std::string_view sample = R"(name: Wheels é😀
on:
  push: {branches: [1.10], tags: v*}
  schedule: [{cron: '*/15 3 * JAN-mar 1,5', timezone: Europe/Paris}]
  workflow_dispatch:
    inputs:
      cuda: {type: choice, options: ['12.8', '13.0'], required: true}
cache-mode: read
defaults: {run: {shell: bash}}
jobs:
  test:
    needs: [BUILD, build]
    uses: acme/ci/.github/workflows/test.yml@v2
    secrets: inherit
  build:
    runs-on: ubuntu-latest
    concurrency: {group: g, queue: max}
    services: {db: {image: postgres, command: -v}}
    steps:
      - uses: actions/checkout@v4
      - &again {run: make}
      - *again
      - {id: server, uses: $/tools/serve, background: true}
      - parallel: [{uses: ./lint}, {uses: 'docker://alpine:3'}]
      - cancel: server
)";

TEST(Workflow, LoadsIntoTheTypedModel) {
  const auto workflow = valid(sample);
  EXPECT_EQ(find_filter(workflow.triggers.at(0), "branches")->values.at(0).text, "1.10");
  EXPECT_EQ(workflow.triggers.at(1).schedules.at(0).timezone->text, "Europe/Paris");
  EXPECT_EQ(workflow.triggers.at(2).inputs.at(0).options.at(1).text, "13.0");
  EXPECT_EQ(workflow.cache_mode.key_span, (Span{8, 1, 10}));
  EXPECT_EQ(must(evaluate_pairs(workflow.run_defaults, {})), (Pairs{{"shell", "bash"}}));

  const auto& test = workflow.jobs.at(0);
  const auto& build = workflow.jobs.at(1);
  EXPECT_THAT(job_order(workflow), ElementsAre(&build, &test));
  ASSERT_EQ(test.needs.size(), 1);
  EXPECT_EQ(test.needs[0].text, "build");
  const auto& callee = test.call->uses;
  EXPECT_EQ((Strings{callee.repository, callee.path, callee.ref}),
            (Strings{"acme/ci", ".github/workflows/test.yml", "v2"}));
  EXPECT_EQ(build.services["db"]["command"].span, (Span{18, 47, 2}));

  Strings ids;
  for (const auto& step : build.steps) ids.push_back(step.id);
  EXPECT_EQ(ids, (Strings{"__actions_checkout", "__run", "__run_2", "server", "__parallel", "__cancel"}));
  EXPECT_EQ(std::get<UsesStep>(build.steps[3].body).uses.kind, UsesKind::same_repository);
  EXPECT_EQ(std::get<ParallelStep>(build.steps[4].body).steps.at(1).id, "__alpine_3");
}

TEST(Workflow, ReportsEveryErrorInOrder) {
  EXPECT_THAT(
      errors_in(R"(on: {push: {tags: a, tags-ignore: b}, schedule: [cron: 60 * * * *], psuh: }
jobs:
  a:
    needs: [b, nobody]
    runs_on: x
    steps:
      - {id: s, run: a, shell: '${{ matrix.shell }}'}
      - {id: S, uses: checkout}
      - {run: a, if: secrets.x, timeout-minutes: soon}
      - wait: later
  b: {needs: a, runs-on: x, env: {A: 1, a: 2}}
  3rd: {needs: a, runs-on: x, container: {options: x}}
)"),
      ElementsAre(
          R"(1:22 push has both "tags" and "tags-ignore")",
          R"(1:56 "60" is not a valid minute in a schedule)", R"(1:69 unknown key "psuh")",
          R"(4:5 the key "runs-on" is missing)", R"(4:13 job "a" needs "b", which forms a dependency cycle)",
          R"(4:16 job "a" needs "nobody", but there is no such job)", R"(5:5 unknown key "runs_on")",
          "7:32 GitHub does not allow an expression here", R"(8:14 the id "S" is used twice)",
          R"(8:23 "checkout" does not name an action)", R"(9:22 the context "secrets" is not available here)",
          R"(9:50 expected a number, but found the string "soon")",
          R"(10:15 no earlier step has the id "later")",
          R"(11:14 job "b" needs "a", which forms a dependency cycle)", R"(11:41 the key "a" is given twice)",
          R"(12:3 "3rd" is not a valid id)", "12:42 the container has no image"));
  EXPECT_THAT(load_workflow("w.yml", with_job("step: []")).errors.at(0).help,
              StartsWith("did you mean \"steps\"?"));
  EXPECT_THAT(errors_in(with_job("strategy: {matrix: {a: [], b: [1], exclude: [c: 1]}}")),
              ElementsAre(HasSubstr("\"a\" has no values"), HasSubstr("names \"c\"")));
  EXPECT_THAT(errors_in(with_job("name: 'open\nenv: {}")), ElementsAre(StartsWith("5:11 invalid YAML")));
  EXPECT_THAT(errors_in("# nothing\n"), ElementsAre("1:1 the file is empty"));
}

TEST(Workflow, WarnsAboutMistakesThatGitHubAccepts) {
  const auto loaded = load_workflow("w.yml", R"(on: {create: {tags: ['**']}, release: {types: [publish]}}
jobs: {a: {runs-on: x, if: '${{ false }} && true'}}
)");
  EXPECT_THAT(summary(loaded.errors), IsEmpty());
  EXPECT_THAT(summary(loaded.warnings), ElementsAre(R"(1:15 GitHub ignores the key "tags" here)",
                                                    HasSubstr("no activity type"), HasSubstr("always true")));
  EXPECT_THAT(loaded.workflow.triggers.at(0).filters, IsEmpty());
}

TEST(Workflow, ReportsKeysThatCannotBeCombined) {
  EXPECT_THAT(
      errors_in(with_job("steps: [{run: a, uses: b/c@d}, {uses: b/c@d, shell: sh}, {run: a, rnu: b}]")),
      ElementsAre(R"(5:22 the key "uses" cannot be used with "run")",
                  R"(5:50 the key "shell" cannot be used with "uses")", R"(5:71 unknown key "rnu")"));
}

TEST(Workflow, ContinuesAfterAnError) {
  EXPECT_THAT(errors_in(with_job("name: ${{ a }} ${{ github.sha }} ${{ b }}\nstrategy: {matrix: {x: []}}")),
              ElementsAre(StartsWith("5:15 "), StartsWith("5:42 "), HasSubstr("has no values")));
}

TEST(Workflow, RefusesMalformedFilterPatterns) {
  const auto errors = [](std::string_view pattern) {
    return errors_in(fmt::format("on: {{push: {{paths: ['{}']}}}}\njobs: {{a: {{runs-on: x}}}}", pattern));
  };
  for (const auto* bad : {"v[0-9", "v[]", "v[9-1]", "c++/**"}) EXPECT_EQ(errors(bad).size(), 1) << bad;
  for (const auto* good : {"v[0-9]+.[a-]", "c\\+\\+/**", "\\[x", "!**.md", "[é-ü]"})
    EXPECT_THAT(errors(good), IsEmpty());
}

TEST(Workflow, LocatesErrorsInEveryScalarStyle) {
  const auto place = [](std::string_view keys) {
    return load_workflow("w.yml", with_job(keys)).errors.at(0).span;
  };
  EXPECT_EQ(place("name: é ${{ github.a }} ${{ oops }}"), (Span{5, 33, 4}));
  EXPECT_EQ(place("name: '${{ ''a'' == oops }}'"), (Span{5, 25, 4}));
  EXPECT_EQ(place("name: | # ${{ note\n  one\n    two ${{ oops }}"), (Span{7, 17, 4}));
  EXPECT_EQ(place("if: >-\n  true &&\n  1 == oops"), (Span{7, 12, 4}));
}

TEST(Workflow, ReadsEveryEncodingAlike) {
  const std::u16string wide = u"name: é😀\r\non: push\r\njobs: {a: {runs-on: x}}\r\n";
  std::string little;
  std::string big;
  for (const char16_t unit : wide) {
    little += {static_cast<char>(unit), static_cast<char>(unit >> 8)};
    big += {static_cast<char>(unit >> 8), static_cast<char>(unit)};
  }
  const std::string clean = "name: é😀\non: push\njobs: {a: {runs-on: x}}\n";
  for (const auto& bytes :
       {"\xEF\xBB\xBF" + clean, replace_all(clean, "\n", "\r\n"), replace_all(clean, "\n", "\r"),
        "\xFF\xFE" + little, "\xFE\xFF" + big, little, big}) {
    const auto loaded = load_workflow("w.yml", bytes);
    EXPECT_EQ(loaded.text, clean);
    EXPECT_EQ(loaded.workflow.name, "é😀");
  }
}

TEST(Workflow, ExplainsPastedFiles) {
  const auto titled = load_workflow("w.yml", "repo/ci.yml\n\n" + with_job("name: n"));
  EXPECT_THAT(summary(titled.warnings), ElementsAre(StartsWith("1:1 this line is not YAML")));
  EXPECT_EQ(titled.workflow.jobs.at(0).name.span.line, 7);
  EXPECT_THAT(errors_in("Workflow file\n| on: push | |\n| jobs: | |\n"),
              ElementsAre(StartsWith("2:1 this is a table")));
  EXPECT_THAT(errors_in("```yaml\n" + with_job("") + "```"), ElementsAre(HasSubstr("Markdown fence")));
  EXPECT_THAT(errors_in("name:\u00A0n\n" + with_job("")), ElementsAre(HasSubstr("no-break space")));

  const auto directory = shared_path("workflows/as-pasted");
  if (!directory) GTEST_SKIP() << "the reference workflows are not here";
  const auto title_above = load_workflow("w.yml", must(read_file(*directory + "/title-above.yml")));
  EXPECT_THAT(summary(title_above.errors), IsEmpty());
  EXPECT_THAT(summary(title_above.warnings).at(0), HasSubstr("title"));
  EXPECT_THAT(errors_in(must(read_file(*directory + "/web-table.yml"))), ElementsAre(HasSubstr("table")));
}

TEST(Workflow, RejectsFilesThatExceedTheLimits) {
  std::string bomb = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n";
  for (int i = 1; i < 30; ++i)
    bomb += fmt::format("a{0}: &a{0} [{1}]\n", i, repeat(fmt::format("*a{}, ", i - 1), 9));
  const auto aliased = [](const std::string& value, size_t times) {
    return with_job("strategy: {matrix: {a: [&a '" + value + "'" + repeat(", *a", times) + "]}}");
  };
  EXPECT_THAT(errors_in(bomb), ElementsAre(HasSubstr("too large")));
  EXPECT_THAT(errors_in("a: &a [*a]"), ElementsAre(HasSubstr("is not defined before this alias")));
  EXPECT_THAT(errors_in(aliased(repeat("x", 100000), 200)), ElementsAre(HasSubstr("too large")));
  EXPECT_THAT(errors_in(aliased("${{" + repeat("0||", 6000) + "0}}", 400)),
              ElementsAre(HasSubstr("too large")));
  EXPECT_THAT(errors_in(repeat("[", 400000)), ElementsAre(HasSubstr("50 deep")));
  EXPECT_THAT(errors_in(repeat("#", 600000)), ElementsAre(HasSubstr("500 KB")));
  EXPECT_THAT(errors_in(with_job("name: ${{ 1 }}" + repeat("x", 21000))), ElementsAre(HasSubstr("21000")));
  EXPECT_THAT(errors_in(with_job("name: " + repeat("x", 30000))), IsEmpty());
}

TEST(Template, ConvertsResultsToTheTypeOfTheKey) {
  const auto job = job_with(R"(env:
  Z: 3.10
  A: ${{ vars.none }}-${{ vars.n }}
  ${{ vars.key }}: ${{ true }}
  ${{ insert }}: ${{ vars.more }}
timeout-minutes: ${{ vars.n }}
continue-on-error: ${{ vars.n > 1 }}
strategy: {matrix: {a: [0x10, '${{ vars.list }}', ~]}})");
  const auto scope = scope_of(R"({"vars": {"n": 5, "key": "K", "more": {"M": 1}, "list": [1, 2]}})");
  EXPECT_EQ(must(evaluate_pairs(job.env, scope)),
            (Pairs{{"Z", "3.1"}, {"A", "-5"}, {"K", "true"}, {"M", "1"}}));
  EXPECT_EQ(must(evaluate_number(job.timeout_minutes, scope)), 5);
  EXPECT_EQ(must(evaluate_number(job.cancel_timeout_minutes, scope)), std::nullopt);
  EXPECT_TRUE(must(evaluate_boolean(job.continue_on_error, scope)));
  EXPECT_EQ(to_json(must(evaluate(job.strategy, scope))), R"({"matrix":{"a":[16,1,2,null]}})");
  EXPECT_TRUE(uses_context(job.env, "vars"));
  EXPECT_FALSE(uses_context(job.env, "needs"));
}

TEST(Template, ErrorsIncludeTheFileAndPosition) {
  const auto job = job_with(
      "timeout-minutes: ${{ vars.n }}\nname: a ${{ fromJSON(vars.none) }}\ncontainer: ${{ vars.c }}");
  const auto scope = scope_of(R"({"vars": {"n": "5", "c": {"imag": "x"}}})");
  const auto mistyped = evaluate_number(job.timeout_minutes, scope).error();
  EXPECT_EQ(mistyped.file, "w.yml");
  EXPECT_THAT(
      summary({mistyped, evaluate_text(job.name, scope).error(), evaluate(job.container, scope).error()}),
      ElementsAre(R"(5:22 expected a number, but found the string "5")",
                  "6:17 fromJSON was called with an empty string", R"(7:16 unknown key "imag")"));
}

TEST(Template, ConditionsImplySuccess) {
  const auto holds = [](std::string_view keys, bool success) {
    return must(
        evaluate_condition(job_with(keys).condition, {.status = {.success = success, .failure = !success}}));
  };
  for (const auto* keys : {"", "if:", "if: true", "if: ${{ 'a' != 'always()' }}", "if: fromJSON('[]')"}) {
    EXPECT_TRUE(holds(keys, true)) << keys;
    EXPECT_FALSE(holds(keys, false)) << keys;
  }
  for (const auto* keys : {"if: false", "if: ${{ false }}", "if: 0", "if: failure()", "if: |\n  1 == 2"}) {
    EXPECT_FALSE(holds(keys, true)) << keys;
  }
  EXPECT_TRUE(holds("if: ${{ !cancelled() }}", false));
}

TEST(Action, LoadsEachKind) {
  const auto composite = load_action("action.yml", R"(branding: {icon: box}
inputs: {token: {default: '${{ github.token }}', required: true, deprecationMessage: gone}}
outputs: {path: {value: '${{ steps.s.outputs.path }}'}}
runs: {using: Composite, steps: [{id: s, run: a, shell: '${{ inputs.shell }}'}]}
)");
  ASSERT_THAT(summary(composite.errors), IsEmpty());
  EXPECT_TRUE(composite.action.inputs.at(0).required);
  EXPECT_EQ(composite.action.inputs[0].deprecation_message, "gone");
  EXPECT_TRUE(uses_context(composite.action.outputs.at(0).value, "steps"));
  EXPECT_EQ(std::get<CompositeAction>(composite.action.runs).steps.at(0).id, "s");

  const auto node = std::get<NodeAction>(
      load_action("action.yml", "runs: {using: node24, main: m.js, post: p.js, post-if: success()}")
          .action.runs);
  EXPECT_EQ(node.version, 24);
  EXPECT_FALSE(node.pre);
  EXPECT_TRUE(uses_status_function(node.post->condition));

  const auto docker = std::get<DockerAction>(
      load_action("action.yml", "runs: {using: docker, image: Dockerfile, args: ['${{ inputs.n }}']}")
          .action.runs);
  EXPECT_EQ(to_json(must(evaluate(docker.args, scope_of(R"({"inputs": {"n": 1}})")))), R"(["1"])");

  EXPECT_THAT(
      summary(load_action("action.yml", "runs: {using: node8, steps: [run: '${{ secrets.x }}']}").errors),
      ElementsAre(HasSubstr("\"node8\""), HasSubstr("\"shell\" is missing"), HasSubstr("\"secrets\"")));
}

TEST(Call, IsCheckedAgainstTheCalledWorkflow) {
  const auto callee = valid(R"(on:
  workflow_call: {inputs: {n: {type: number}}, secrets: {key: {required: true}}}
jobs: {b: {runs-on: x, permissions: {contents: write, issues: read}}}
)");
  const auto caller = valid(R"(on: push
permissions: read-all
jobs:
  bad: {uses: ./c.yml, with: {n: x, m: 1}}
  good: {uses: ./c.yml, with: {N: 1}, secrets: inherit, permissions: write-all}
)");
  const auto check = [&](const Job& job) {
    return summary(check_call(caller, job, permissions_of(caller, job, {}), callee));
  };
  EXPECT_THAT(check(caller.jobs[0]),
              ElementsAre(HasSubstr("no input called \"m\""), HasSubstr("expected a number"),
                          HasSubstr("secret \"key\""), HasSubstr("access to \"contents\" than")));
  EXPECT_THAT(check(caller.jobs[1]), IsEmpty());
}

RC_GTEST_PROP(Workflow, EveryErrorInADamagedFileHasAPosition, ()) {
  std::string text(sample);
  const auto below = [](size_t end) { return *rc::gen::resize(100, rc::gen::inRange<size_t>(0, end)); };
  const Strings scraps = {"",         "\n",     ": ", "[",  "}",    "'", "${{",
                          "${{ x }}", "*again", "- ", "\t", "\xC3", "~"};
  for (size_t edits = below(4); edits > 0; --edits)
    text.replace(below(text.size()), below(12), scraps[below(scraps.size())]);
  for (const auto& error : load_workflow("w.yml", text).errors) {
    RC_ASSERT(error.file == "w.yml" && error.span.line > 0 && error.span.column > 0 && !error.help.empty());
  }
}

// Splits one of GitHub's test vectors for its workflow reader at the "---" lines. The parts are the options,
// a workflow, the name and text of each workflow that it calls, and the expected result.

Strings parts_of(const std::string& text) {
  Strings parts(1);
  for (const auto line : split_lines(text)) {
    if (line == "---") {
      parts.emplace_back();
    } else {
      parts.back().append(line).append("\n");
    }
  }
  return parts;
}

void collect_errors(const Workflow& caller, const Template& from_caller, const Strings& parts,
                    std::vector<Error>& errors) {
  for (const auto& job : caller.jobs) {
    for (size_t i = 2; job.call && i + 2 < parts.size(); i += 2) {
      if (trim(parts[i]) != job.call->uses.text) continue;
      const auto callee = load_workflow(job.call->uses.text, parts[i + 1]);
      const auto& granted = permissions_of(caller, job, from_caller);
      const auto found =
          callee.errors.empty() ? check_call(caller, job, granted, callee.workflow) : callee.errors;
      errors.insert(errors.end(), found.begin(), found.end());
      collect_errors(callee.workflow, granted, parts, errors);
    }
  }
}

// Returns how our result for a test vector differs from GitHub's, or an empty string if it matches.
std::string difference_from_github(const Strings& parts) {
  auto loaded = load_workflow("w.yml", parts.at(1));
  if (loaded.errors.empty()) collect_errors(loaded.workflow, {}, parts, loaded.errors);
  std::set<int64_t> ours;
  for (const auto& error : loaded.errors) ours.insert(error.span.line);

  const auto expected = must(json::from_json(parts.back(), json::JsonSyntax::lenient))["errors"].array();
  if (expected.empty()) return ours.empty() ? "" : "we reject it: " + join(summary(loaded.errors), "; ");
  if (ours.empty()) return "we accept it";
  std::set<int64_t> theirs;
  for (const auto& error : expected) {
    // The last place in a message is the innermost.
    const std::string_view message = error["Message"].string();
    for (const std::string_view label : {"(Line: ", " on line "}) {
      const size_t at = message.rfind(label);
      if (at == std::string_view::npos) continue;
      const auto rest = message.substr(at + label.size());
      theirs.insert(parse_integer(rest.substr(0, rest.find_first_of(", "))).value_or(0));
    }
  }
  return theirs.empty() || theirs == ours ? "" : "other lines: " + join(summary(loaded.errors), "; ");
}

TEST(Workflow, AgreesWithGitHubsReader) {
  const auto directory = shared_path("conformance/github/reader");
  if (!directory) GTEST_SKIP() << "GitHub's reader vectors are not here";
  constexpr std::string_view lowered_limit = "it lowers a limit through an option of GitHub's test harness";
  constexpr std::string_view repository_setting = "the default permissions are a setting of the repository";
  constexpr std::string_view only_a_warning =
      "only the editor's strict schema rejects unknown keys of an event";
  const std::map<std::string, std::string_view> exceptions = {
      {"errors-anchor-tag", "GitHub now accepts anchors"},
      {"errors-job-needs-no-start-node", "we point at the needs in the cycle, not at the first job"},
      {"errors-max-depth", lowered_limit},
      {"errors-max-file-size", lowered_limit},
      {"errors-max-job-limit-with-reusable-workflow", lowered_limit},
      {"errors-max-result-size", lowered_limit},
      {"errors-reusable-workflow-job-nested-depth-exceeded", lowered_limit},
      {"errors-reusable-workflow-max-result-size", lowered_limit},
      {"errors-reusable-workflow-permissions-not-allowed-job-level-from-caller-default", repository_setting},
      {"errors-reusable-workflow-permissions-not-allowed-workflow-level-from-caller-default",
       repository_setting},
      {"events-mapping-all", "it has both `branches` and `branches-ignore`, which GitHub's docs forbid"},
      {"events-single-invalid", only_a_warning},
      {"events-single-invalid-config", only_a_warning},
  };
  const auto names = must(list_directory(*directory));
  EXPECT_EQ(names.size(), 195);
  for (const auto& name : names) {
    const auto difference = difference_from_github(parts_of(must(read_file(join_path(*directory, name)))));
    const auto exception = exceptions.find(replace_all(name, ".yml", ""));
    if (exception == exceptions.end()) {
      EXPECT_EQ(difference, "") << name;
    } else {
      EXPECT_NE(difference, "") << name << " is no longer an exception: " << exception->second;
    }
  }
}

}  // namespace
}  // namespace wheelmill::workflow
