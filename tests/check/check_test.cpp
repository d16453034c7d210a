#include "check/check.hpp"

#include "check/output/fix.hpp"
#include "check/output/formats.hpp"
#include "check/script/script.hpp"
#include "check/source_text.hpp"
#include "support/support.hpp"
#include "wheel/audit/facts.hpp"

namespace wheelmill::check {
namespace {

using testing::ElementsAre;

// Formats each command as "BLOCK NAME=VALUE ARGUMENT,ARGUMENT >FILE".
Strings commands_of(const std::string& text, Dialect dialect = Dialect::bash) {
  const workflow::Template source{.text = text};
  Strings lines;
  for (const auto& command : parse_script(source, dialect).commands) {
    auto& line = lines.emplace_back(std::to_string(command.block) + " ");
    for (const auto& assignment : command.assignments)
      line += assignment.name + "=" + assignment.value.text + " ";
    for (const auto& argument : command.arguments) line += argument.text + ",";
    for (const auto& file : command.outputs) line += ">" + file;
  }
  return lines;
}

FileReport report_on(std::string_view text) {
  Repository none("");
  return check_workflow("w.yml", text, none, {});
}

rc::Gen<std::string> text_of_pieces(const Strings& pieces) {
  return rc::gen::map(rc::gen::container<Strings>(rc::gen::elementOf(pieces)),
                      [](const Strings& chosen) { return join(chosen, ""); });
}

TEST(Script, IsSplitIntoCommands) {
  EXPECT_THAT(
      commands_of("A=1 sudo make \\\n 'a b' \"$(c \")\" | d)\" 2>&1 >log # no\nexport B=\"x y\"; e && f"),
      ElementsAre("0 A=1 make,a b,$(c \")\" | d),>log", "0 B=x y ", "0 e,", "0 f,"));
  EXPECT_THAT(commands_of("if a; then b; else c; fi\ncase $x in\n y|z) d;;\nesac\nf() { g; }\n{ h; } >>log"),
              ElementsAre("1 a,", "1 b,", "2 c,", "3 case,$x,in,", "3 y,", "4 d,", "5 g,", "0 h,>log"));
  EXPECT_THAT(commands_of("cat <<-'END' >a\n b\n END\nc"), ElementsAre("0 cat,>a", "0 c,"));
  EXPECT_THAT(commands_of("$env:A='1'\nif ($b) { $c = d\\e }\nf `\n g", Dialect::powershell),
              ElementsAre("0 A=1 ", "0 if,($b),", "1 c=d\\e ", "0 f,g,"));
}

RC_GTEST_PROP(Check, HandlesAnyScript, ()) {
  const auto script = *text_of_pieces({" ",
                                       " ",
                                       "\n",
                                       ";",
                                       "&&",
                                       "|",
                                       "&",
                                       "(",
                                       ")",
                                       "{",
                                       "}",
                                       "[",
                                       "'",
                                       "\"",
                                       "`",
                                       "\\",
                                       "$",
                                       "${",
                                       "$(",
                                       "<<",
                                       ">",
                                       "#",
                                       "=",
                                       "/",
                                       "é",
                                       "a",
                                       "a=",
                                       "$a",
                                       "$env:a",
                                       "if ",
                                       "fi",
                                       "case ",
                                       "for ",
                                       "export ",
                                       "echo ",
                                       "mv ",
                                       ".whl",
                                       "pip install ",
                                       "torch==2.4.0",
                                       "+cu",
                                       "128",
                                       "12.8",
                                       " -i ",
                                       "conda install ",
                                       "cuda-nvcc",
                                       "arch=sm_",
                                       "CUDA_ARCHITECTURES",
                                       "CUDAARCHS=",
                                       " >> $GITHUB_ENV",
                                       "${{ matrix.cuda }}",
                                       "::set-output name=a::",
                                       "twine upload ",
                                       "pip wheel "});
  const auto text = fmt::format(
      "on: push\njobs:\n a:\n  runs-on: linux\n  strategy: {{matrix: {{cuda: ['11.7']}}}}\n  steps:\n  - "
      "shell: {}\n"
      "    run: |2\n      {}\n  - run: echo $a\n",
      *rc::gen::element<std::string>("bash", "pwsh", "sh {0}"), replace_all(script, "\n", "\n      "));
  const auto report = report_on(text);
  for (const auto& finding : report.findings)
    RC_ASSERT(std::cmp_less_equal(finding.span.line, split_lines(text).size()));
  RC_ASSERT(format_text(report).empty() == report.findings.empty());
  RC_ASSERT(workflow::load_workflow("", apply_fixes(text, report.findings)).errors.size() ==
            workflow::load_workflow("", text).errors.size());
}

RC_GTEST_PROP(Check, HandlesAnyExpression, ()) {
  const auto piece = rc::gen::element<std::string>("matrix", "matrix.a", "matrix.*.b", "matrix.a[0]",
                                                   "needs.*.result", "steps.s", "inputs", "github.event.*",
                                                   "env[matrix.a]", "'{0}'", "null", "failure()");
  const auto form = *rc::gen::element<std::string>("{0} == {1}", "{0} < {1}", "!{0} && {1}", "({0} || {1}).a",
                                                   "format({0}, {1})", "fromJSON({0})[{1}]",
                                                   "toJSON({0}).*[{1}]", "case({0}, {1}, {0})");
  const auto expression = replace_all(replace_all(form, "{1}", *piece), "{0} ", *piece + " ");
  const auto text = replace_all(
      "on: push\njobs:\n b: {runs-on: x, steps: [run: a]}\n a:\n  needs: b\n  if: \"@\"\n  runs-on: \"${{ @ "
      "}}\"\n"
      "  strategy: {matrix: {a: [[{b: 1}], {b: 2}]}}\n  steps:\n  - {id: s, if: \"@\", run: \"torch ${{ @ "
      "}}\"}\n",
      "@", replace_all(replace_all(expression, "({0}", "(" + *piece), ", {0}", ", " + *piece));
  for (const auto& finding : report_on(text).findings)
    RC_ASSERT(finding.span.line >= 6 && !finding.message.empty());
}

TEST(SourceText, CountsCharactersFarIntoALine) {
  const auto text = "a\n" + replace_all(std::string(600, 'x'), "x", "é") + "end\nb";
  SourceText source(text);
  EXPECT_EQ(source.at({2, 601, 3}), "end");
  EXPECT_EQ(source.at({2, 257, 1}), "é");
  EXPECT_EQ(source.from({2, 2000}), "\nb");
}

TEST(Facts, AreShipped) {
  const auto* torch = wheel::shipped_facts().of_torch({2, 10});
  ASSERT_NE(torch, nullptr);
  EXPECT_EQ(torch->oldest_python, (wheel::MinorVersion{3, 10}));
  EXPECT_EQ(wheel::shipped_facts().of_cuda({13, 0})->oldest_sm, 75);
  EXPECT_EQ(wheel::shipped_facts().of_torch({9, 0}), nullptr);
}

TEST(Facts, AcceptCsvExportedFromASpreadsheet) {
  const auto table = must(
      wheel::parse_cuda_facts("\xEF\xBB\xBFnote,sm_max, \"cuda\",sm_min\r\n\"a,\r\nb\",90,12.0\r\n,,\r\n"));
  ASSERT_EQ(table.size(), 1);
  EXPECT_EQ(table[0].cuda.text(), "12.0");
  EXPECT_EQ(table[0].newest_sm, 90);
  EXPECT_EQ(table[0].oldest_sm, std::nullopt);
  EXPECT_EQ(error_of(wheel::parse_cuda_facts("")), "the table has no column \"cuda\"");
  EXPECT_EQ(wheel::parse_cuda_facts("cuda,sm_min,sm_max\n\n12.0,sm_50").error().span.line, 3);
}

RC_GTEST_PROP(Facts, AnyTextGivesATableOrAnErrorWithALine, ()) {
  const auto rows = *text_of_pieces({",", "\"", "\n", " ", "2.4", "3.", "-1", "99999999999"});
  const auto table = wheel::parse_torch_facts("torch,python_min,python_max,cuda_builds,rocm_builds\n" + rows);
  RC_ASSERT(table || table.error().span.line > 1);
}

}  // namespace
}  // namespace wheelmill::check
