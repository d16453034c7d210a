#include "report/model/first_error.hpp"

#include "support/support.hpp"

namespace wheelmill::report {
namespace {

std::optional<FirstError> first_error(std::string_view log, std::string_view step = {}) {
  ErrorFinder finder(step);
  finder.feed(log);
  return finder.finish();
}

using enum FirstError::Kind;
using testing::ElementsAre;

// Lines that look like errors but are not.
const std::string harmless = R"(g++ -Werror -Wno-error=unused -c error.cpp
a.cpp:1:2: warning: said "b.cpp:1: error: x" [-Wcpp]
    4 |   puts("a.c:1: error: undefined reference to x");
ptxas info    : Used 32 registers
FAILED: build/a.o
wheelmill: note: g++ was killed for memory on a.cpp at 2 GB; it will run again alone
ERROR: pip's dependency resolver does not currently take into account all the packages
field: error: none
)";
const std::string follow_up_errors = R"(ninja: build stopped: subcommand failed.
Traceback (most recent call last):
  File "setup.py", line 1, in <module>
RuntimeError: Error compiling objects for extension
ERROR: Could not build wheels for x
error: the step ended with status 1
)";

TEST(FirstError, RecognisesTheErrorsOfEachTool) {
  const std::vector<std::pair<FirstError::Kind, std::string>> errors{
      {compiler, "src/a.cpp:3:10: error: 'x' was not declared in this scope"},
      {compiler, "a.cpp:1:10: fatal error: 'torch/all.h' file not found"},
      {compiler, "g++: error: unrecognized command-line option '-fx'"},
      {compiler, "csrc/k.cu(12): error: identifier \"x\" is undefined"},
      {compiler, "nvcc fatal   : Unsupported gpu architecture 'compute_120'"},
      {compiler, "ptxas /tmp/t.ptx, line 40; error   : Feature 'wgmma' not supported on .target 'sm_80'"},
      {compiler, "ptxas error   : Entry function 'k' uses too much shared data"},
      {compiler, R"(C:\My Files\a.cpp(3,7): error C2065: 'x': undeclared identifier)"},
      {linker, "a.obj : error LNK2019: unresolved external symbol f"},
      {linker, "a.cpp:(.text+0x9): undefined reference to `f()'"},
      {linker, "/usr/bin/ld: cannot find -lcudart: No such file or directory"},
      {linker, "ld.lld: error: undefined symbol: f()"},
      {memory, "Killed"},
      {memory, "g++: fatal error: Killed signal terminated program cc1plus"},
      {memory, "nvcc error   : 'cicc' died due to signal 9 (Kill signal)"},
      {memory, "/t/step.sh: line 2:  4711 Killed                  python setup.py"},
      {test, "FAILED tests/test_a.py::test_b - assert 1 == 2"},
  };
  for (const auto& [kind, line] : errors) {
    const auto log = join({harmless + line, follow_up_errors}, "\n");
    // Also test the log with pip's indentation and Windows line endings.
    for (const auto& form : {log, "  " + replace_all(log, "\n", "\r\n  ")}) {
      const auto error = *first_error(form);
      EXPECT_THAT(error.lines, ElementsAre(line));
      EXPECT_EQ(error.headline, line);
      EXPECT_EQ(error.kind, kind) << line;
      EXPECT_EQ(error.line_number, 9U);
    }
  }
}

TEST(FirstError, KeepsTheCompilersContextButNotItsColoursOrNextError) {
  EXPECT_THAT(
      first_error(harmless + "a.cpp: In function 'int f()':\n"
                             "\x1b[01ma.cpp:2:3:\x1b[m \x1b[31merror: \x1b[mno x\n    2 | x;\n      | ^\n"
                             "a.cpp:3:3: error: no y\n")
          ->lines,
      ElementsAre("a.cpp: In function 'int f()':", "a.cpp:2:3: error: no x", "    2 | x;", "      | ^"));
}

TEST(FirstError, TakesPytestsFirstFailure) {
  const auto error = *first_error(R"(==== FAILURES ====
____ test_sum[2] ____

    def test_sum(n):
>       assert f(n) == 3
E       assert 2 == 3
E        +  where 2 = f(2)

tests/test_a.py:5: AssertionError
____ test_other ____
E       assert False
FAILED tests/test_a.py::test_sum[2] - assert 2 == 3
)");
  EXPECT_EQ(error.headline, "assert 2 == 3");
  EXPECT_THAT(error.lines, ElementsAre("test_sum[2]", ">       assert f(n) == 3", "E       assert 2 == 3",
                                       "E        +  where 2 = f(2)", "tests/test_a.py:5: AssertionError"));
}

TEST(FirstError, TakesTheFramesOfTheThreadThatCrashed) {
  const auto error = first_error(R"(test_x.py ..Fatal Python error: Segmentation fault

Thread 0x01 (most recent call first):
  File "threading.py", line 9 in wait

Current thread 0x02 (most recent call first):
  File "test_x.py", line 2 in test_k
step.sh: line 1:     9 Segmentation fault      pytest
)");
  EXPECT_THAT(error.value().lines, ElementsAre("test_x.py ..Fatal Python error: Segmentation fault",
                                               "Current thread 0x02 (most recent call first):",
                                               R"(  File "test_x.py", line 2 in test_k)"));
}

TEST(FirstError, TakesTheExceptionThatNothingCaughtWithItsInnerFrames) {
  const auto error = *first_error(R"(Traceback (most recent call last):
  File "a.py", line 1, in f
KeyError: 'x'

During handling of the above exception, another exception occurred:

Traceback (most recent call last):
  File "a.py", line 9, in <module>
    g()
  File "a.py", line 7, in g
    h()
  File "a.py", line 5, in h
ModuleNotFoundError: No module named 'torch'
)" + follow_up_errors);
  EXPECT_EQ(error.kind, python);
  EXPECT_THAT(error.lines,
              ElementsAre("Traceback (most recent call last):", "  File \"a.py\", line 7, in g", "    h()",
                          "  File \"a.py\", line 5, in h", "ModuleNotFoundError: No module named 'torch'"));
}

TEST(FirstError, PrefersALaterCompilerErrorToPipsAndPythons) {
  const std::string pip = "ERROR: Could not find a version that satisfies the requirement torch==9";
  EXPECT_EQ(first_error(harmless + pip + "\n" + follow_up_errors)->headline, pip);
  EXPECT_EQ(first_error(follow_up_errors + "a.c:1:1: error: x")->kind, compiler);
}

TEST(FirstError, FallsBackToTheEndOfTheLog) {
  EXPECT_FALSE(first_error("\n \n"));
  std::string log = "rm: old: No such file or directory\n";
  for (int i = 0; i < 100; ++i) log += std::to_string(i) + "\n";
  EXPECT_THAT(first_error(log)->lines, ElementsAre("94", "95", "96", "97", "98", "99"));
  EXPECT_EQ(first_error(log + "error: the step ended with status 1\n")->headline, "99");
  EXPECT_THAT(first_error(log + "sh: 1: nvcc: not found\nbye\n")->lines,
              ElementsAre("sh: 1: nvcc: not found", "bye"));
  EXPECT_EQ(first_error("error: No such image: a\nerror: no Python\n")->headline, "error: no Python");
}

TEST(FirstError, ReadsOnlyTheStepThatFailed) {
  const auto error = *first_error(
      "* Make\nprobe.c:1:1: error: tolerated\n* Make\n* Building wheel\nbroken\n* Make: failure\n"
      "* Clean\nb.c:1:1: error: later\n",
      "Make");
  EXPECT_THAT(error.lines, ElementsAre("* Building wheel", "broken"));
  EXPECT_EQ(error.line_number, 5U);
}

TEST(FirstError, IsTheSameInAnotherDirectory) {
  const auto signature = [](const char* log) { return first_error(log)->signature(); };
  EXPECT_EQ(signature("/py3.12/a.h:1:2: error: x"), signature("/py3.13/a.h:1:2: error: x"));
  EXPECT_NE(signature("a.h:1:2: error: x"), signature("a.h:1:2: error: y"));
}

RC_GTEST_PROP(FirstError, IsShortAndIndependentOfChunkSize,
              (const std::vector<uint8_t>& picks, const std::string& junk)) {
  const Strings parts{"\n",
                      "\n",
                      "\n",
                      " ",
                      "  File ",
                      "E   ",
                      "__ t __",
                      "> ",
                      "a.c:1: error: ",
                      "#1 2 ",
                      "\r",
                      "\x1b[",
                      "Traceback (most recent call last):\n",
                      "* s\n",
                      "error: ",
                      junk};
  std::string log;
  for (const auto pick : picks) log += parts[pick % parts.size()];
  ErrorFinder finder("s");
  for (const char& byte : log) finder.feed({&byte, 1});
  const auto lines = finder.finish().value_or(FirstError{}).lines;
  RC_ASSERT(lines == first_error(log, "s").value_or(FirstError{}).lines);
  RC_ASSERT(lines.size() <= 12U);
}

}  // namespace
}  // namespace wheelmill::report
