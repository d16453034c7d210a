#include <thread>

#include "compile/admission/cgroup.hpp"
#include "compile/admission/ledger.hpp"
#include "compile/admission/ninja.hpp"
#include "compile/admission/out_of_memory.hpp"
#include "compile/admission/wait_notice.hpp"
#include "compile/args/call.hpp"
#include "compile/args/words.hpp"
#include "support/support.hpp"

namespace wheelmill::compile {
namespace {

class Reservations : public testing::Test {
 protected:
  Reservation take(Demand demand) {
    return must(Reservation::take(ledger, demand, Reservation::Turn::new_call));
  }

  TemporaryDirectory directory = must(TemporaryDirectory::create());
  Ledger ledger{directory.path(), 4, 1000};
};

TEST_F(Reservations, GrowOnlyIfCpusAndMemoryAreFree) {
  auto first = take({2, 600});
  auto second = take({1, 100});
  EXPECT_FALSE(second.resize({1, 401}));
  EXPECT_FALSE(second.resize({3, 100}));
  EXPECT_TRUE(second.resize({2, 400}));
  EXPECT_TRUE(first.resize({1, 0}));
  EXPECT_TRUE(second.resize({3, 1000}));
}

TEST_F(Reservations, LargerThanTheMachineRunAlone) {
  auto reservation = take({99, all_memory});
  EXPECT_TRUE(reservation.may_use(5000));
}

TEST_F(Reservations, GrowToTheMeasuredMemory) {
  auto first = take({1, 100});
  auto second = take({1, 100});
  EXPECT_TRUE(first.may_use(700));
  EXPECT_FALSE(second.resize({1, 200}));
}

TEST_F(Reservations, SaturateTheLedgerWhileOneIsWaiting) {
  std::optional<Reservation> held(take({1, 900}));
  EXPECT_FALSE(is_saturated(ledger.directory));
  std::jthread waiter([&] { take({1, 900}); });
  while (!is_saturated(ledger.directory)) std::this_thread::yield();
  held.reset();
  waiter.join();
  EXPECT_FALSE(is_saturated(ledger.directory));
}

TEST(Yielding, StopsTheYoungestCompileThatCanBeStopped) {
  constexpr auto runs = ClaimState::running;
  const std::vector<Claim> claims{{runs, 0, 500, 1, 1},
                                  {runs, 0, 300, 2, 1},
                                  {runs, 0, 300, 3, 1},
                                  {runs, 0, 100, 4, 0},
                                  {ClaimState::none, 0, 900, 0, 0}};
  Strings yielding;
  for (size_t cpu = 0; cpu < 4; ++cpu)
    yielding.emplace_back(must_yield(claims, cpu, 1000) ? "yields" : "stays");
  EXPECT_EQ(join(yielding, " "), "stays stays yields stays");
  EXPECT_FALSE(must_yield({{runs, 0, 5000, 1, 1}}, 0, 1000));
}

constexpr int64_t one_second = 1'000'000'000;
constexpr int64_t test_time_ns = 1000 * one_second;

// Makes a claim that has been in this state for `seconds`, on a machine with two CPUs.
Claim claim_of(uint64_t build, ClaimState state, int seconds, bool is_short = false) {
  return {.state = state,
          .bytes = 100,
          .since_ns = test_time_ns - seconds * one_second,
          .cpu_limit = 2,
          .build = build,
          .is_short = is_short ? 1U : 0U};
}

// Returns the rows of the waiting claims that may start.
std::vector<size_t> starting(const std::vector<Claim>& claims, uint64_t memory = 1000) {
  std::vector<size_t> rows;
  for (size_t row = 0; row < claims.size(); ++row) {
    if (claims[row].state == ClaimState::waiting &&
        admit(claims, row, memory, test_time_ns) == Admission::start)
      rows.push_back(row);
  }
  return rows;
}

using enum ClaimState;
using testing::ElementsAre;
using testing::IsEmpty;

TEST(Turns, GoToTheBuildThatHoldsTheFewestCpus) {
  EXPECT_THAT(starting({claim_of(1, running, 1), claim_of(1, waiting, 600), claim_of(2, waiting, 1)}),
              ElementsAre(2));
}

TEST(Turns, FavourShortCompilesWithoutStarvingLongOnes) {
  EXPECT_THAT(starting({claim_of(1, waiting, 10), claim_of(2, waiting, 0, true)}), ElementsAre(1));
  EXPECT_THAT(starting({claim_of(1, waiting, 60), claim_of(2, waiting, 0, true)}), ElementsAre(0));
}

TEST(Turns, GoToStartedCallsBeforeNewCallsOfTheSameBuild) {
  std::vector claims{claim_of(1, waiting, 60), claim_of(1, waiting, 1)};
  claims[1].has_begun = 1;
  EXPECT_THAT(starting(claims), ElementsAre(1));
}

TEST(Turns, LetOneShortCompileExceedTheCpuLimit) {
  const auto kernel = claim_of(1, running, 60);
  const auto probe = claim_of(2, waiting, 0, true);
  EXPECT_THAT(starting({kernel, kernel, probe}), ElementsAre(2));
  EXPECT_THAT(starting({kernel, kernel, probe}, 250), IsEmpty());
  EXPECT_THAT(starting({kernel, kernel, claim_of(3, running, 0, true), probe}), IsEmpty());
  EXPECT_THAT(starting({kernel, kernel, claim_of(2, waiting, 0), claim_of(1, waiting, 0, true)}), IsEmpty());
  EXPECT_THAT(starting({claim_of(1, running, 1), claim_of(1, running, 1), probe}), IsEmpty());
}

TEST(Turns, CountASuspendedCompilesMemoryButNotItsCpu) {
  auto stopped = claim_of(1, suspended, 60);
  stopped.used = 450;
  EXPECT_THAT(starting({stopped, stopped, claim_of(2, waiting, 0)}), ElementsAre(2));
  EXPECT_EQ(
      admit({stopped, stopped, claim_of(2, running, 0), claim_of(2, waiting, 0)}, 3, 1000, test_time_ns),
      Admission::wait_for_memory);
}

TEST(Turns, SkipABuildThatHasReachedItsOwnCpuLimit) {
  std::vector claims{claim_of(1, running, 1), claim_of(1, waiting, 60), claim_of(2, running, 1),
                     claim_of(2, running, 1), claim_of(2, waiting, 0)};
  for (auto& claim : claims) claim.cpu_limit = claim.build == 1 ? 1 : 8;
  EXPECT_THAT(starting(claims), ElementsAre(4));
}

TEST(WaitNotices, ComeWhenABuildHasStalledForSomeSeconds) {
  WaitNotice notice;
  const auto at = [&](int seconds, uint64_t running_calls, WaitReason awaited) {
    const Activity activity{.running = running_calls, .waiting = 2, .awaited = awaited};
    return notice.observe(activity, WaitNotice::Time(std::chrono::seconds(seconds))).value_or("");
  };
  EXPECT_EQ(at(0, 1, WaitReason::cpu), "");
  for (const int seconds : {10, 12}) EXPECT_EQ(at(seconds, 0, WaitReason::cpu), "");
  EXPECT_THAT(at(13, 0, WaitReason::cpu), testing::StartsWith("2 compiles are waiting for a free CPU"));
  EXPECT_EQ(at(20, 0, WaitReason::cpu), "");
  EXPECT_THAT(at(21, 0, WaitReason::memory), testing::HasSubstr("waiting for memory"));
  EXPECT_NE(at(80, 0, WaitReason::cpu), "");
}

TEST(Cgroups, GiveTheirCpuQuota) {
  const auto root = must(TemporaryDirectory::create());
  for (const auto& [path, limit] : StringMap{{"pod/cpu.max", "250000 100000\n"},
                                             {"pod/box/cpu.max", "max 100000\n"},
                                             {"cpu/cpu.cfs_quota_us", "-1\n"},
                                             {"cpu/cpu.cfs_period_us", "100000\n"},
                                             {"cpu/a/cpu.cfs_quota_us", "50000\n"},
                                             {"cpu/a/cpu.cfs_period_us", "100000\n"}}) {
    must(make_directories(parent_path(join_path(root.path(), path))));
    must(write_file(join_path(root.path(), path), limit));
  }
  EXPECT_EQ(cgroup_cpu_limit("0::/pod/box\n", root.path()), 3);
  EXPECT_EQ(cgroup_cpu_limit("3:cpu,cpuacct:/a\n", root.path()), 1);
  EXPECT_EQ(cgroup_cpu_limit("3:cpu,cpuacct:/\n2:cpuset:/a\n0::/\n", root.path()), std::nullopt);
}

TEST(Cgroups, GiveTheLowestMemoryLimitOfAllAncestors) {
  const auto root = must(TemporaryDirectory::create());
  for (const auto& [path, limit] : StringMap{{"job/memory.max", "6000\n"},
                                             {"job/step/memory.max", "max\n"},
                                             {"job/soft/memory.high", "5000\n"},
                                             {"memory/memory.limit_in_bytes", "9223372036854771712\n"},
                                             {"memory/a:b/memory.limit_in_bytes", "7000\n"}}) {
    must(make_directories(parent_path(join_path(root.path(), path))));
    must(write_file(join_path(root.path(), path), limit));
  }
  EXPECT_EQ(cgroup_memory_limit("0::/job/step\n", root.path()), 6000);
  EXPECT_EQ(cgroup_memory_limit("0::/job/soft\n", root.path()), 5000);
  EXPECT_EQ(cgroup_memory_limit("5:cpu:/job\n4:blkio,memory:/a:b/c\n0::/\n", root.path()), 7000);
  EXPECT_EQ(cgroup_memory_limit("0::/../../other\nnonsense\n", root.path()), std::nullopt);
  EXPECT_EQ(memory_limit(1000), 1000);
  EXPECT_EQ(memory_limit(UINT64_MAX), memory_limit());
}

TEST(NvccThreads, AreNoMoreThanItsArchitectures) {
  const auto threads = [](const std::string& flags, const StringMap& variables = {}) {
    const auto* three = "-c k.cu -gencode a -gencode=b --generate-code c ";
    return nvcc_threads(parse_nvcc_call(must(shell_words(three + flags))), variables, 2);
  };
  EXPECT_EQ(threads(""), 1);
  EXPECT_EQ(threads("--threads 8 --keep"), 3);
  EXPECT_EQ(threads("-t2"), 2);
  EXPECT_EQ(threads("-t=0"), 2);
  EXPECT_EQ(threads("-t 8 -arch=all"), 8);
  EXPECT_EQ(threads("-t 8", {{"NVCC_APPEND_FLAGS", "--threads=2"}}), 2);
}

TEST(OutOfMemory, IsDistinguishedFromAnErrorInTheSource) {
  for (const char* message : {"g++: fatal error: Killed signal terminated program cc1plus\n", "Killed\n",
                              "nvcc error   : 'cicc' died due to signal 9 (Kill signal)\n",
                              "\ncc1plus: out of memory allocating 65536 bytes\n"}) {
    EXPECT_TRUE(ran_out_of_memory({1, "", message})) << message;
    EXPECT_FALSE(ran_out_of_memory({0, "", message})) << message;
  }
  EXPECT_TRUE(ran_out_of_memory({137, "", ""}));
  EXPECT_FALSE(
      ran_out_of_memory({1, "", "a.c:1:1: error: 'Killed' undeclared\n  die(\"out of memory\");\n"}));
  for (const char* message :
       {"a.c:3:1: error: unknown type name\nKilled\n",
        "k.cu(3): error: expected a \";\"\nvirtual memory exhausted\n",
        "a.c:1:2: error: #error cc1: out of memory allocating\n",
        "a.c:2:1: warning: unused\n  puts(\"x: out of memory allocating\");\nld: cannot find -lx\n"}) {
    EXPECT_FALSE(ran_out_of_memory({1, "", message})) << message;
  }
}

TEST(NinjaJobs, AreOnlyRaised) {
  for (const auto& [given, raised] : StringMap{{"-v -j 1", "-v -j 6"},
                                               {"all -vj2 -k0", "all -vj6 -k0"},
                                               {"-j144", "-j144"},
                                               {"-j0", "-j0"},
                                               {"-C -j1 -Cj1 -j", "-C -j1 -Cj1 -j"},
                                               {"-jx -- -j1", "-jx -- -j1"},
                                               {"-j1 -f /dev/fd/63", "-j1 -f /dev/fd/63"},
                                               {"-t browse -j1", "-t browse -j1"}}) {
    EXPECT_EQ(join(parse_ninja_call(must(shell_words(given)), 6).raised, " "), raised);
  }
}

TEST(NinjaJobs, AreRaisedOnlyForPlainCompiles) {
  const auto is_compile = [](std::string_view command) {
    return is_admitted_compile(command, "/usr", environment_value("PATH"));
  };
  for (const char* command : {"c++ -MMD -MF a.d '-DABI=\"_gcc\"' -c a.cpp -o a.o",
                              "LANG=C ccache cc -c a.c --coverage", "bin/cc -c a.c"})
    EXPECT_TRUE(is_compile(command)) << command;
  for (const char* command :
       {"", "cc a.o -o a", "cc a.c -o a", "cc -c a.c && cp a.o b.o", "cc -c a.c > log", "cc -c a.c | tee log",
        "cc -E a.c", "cc -c a.c -save-temps", "LD_PRELOAD= cc -c a.c", "sh -c 'cc -c a.c'",
        "missing-gcc -c a.c", "cc -c $(cat list)"})
    EXPECT_FALSE(is_compile(command)) << command;
}

}  // namespace
}  // namespace wheelmill::compile
