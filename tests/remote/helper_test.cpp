#include "remote/helper.hpp"

#include <atomic>
#include <deque>

#include "base/codec.hpp"
#include "remote/clock.hpp"
#include "remote/memory_store.hpp"
#include "support/support.hpp"

namespace wheelmill::remote {
namespace {

using Kind = compile::HelperReply::Kind;

std::string key_of(int number) { return fmt::format("{:064x}", number); }

class Machines : public testing::Test {
 protected:
  std::unique_ptr<Helper> machine() {
    return std::make_unique<Helper>(std::make_unique<MemoryStore>(server), "memory", Policy{},
                                    [this](const std::string& /*text*/) { ++warnings; });
  }

  static Kind ask(Helper& helper, int number = 0) {
    return helper.fetch({.key = key_of(number), .is_costly = true, .has_cpu = true}, {}).kind;
  }

  // Asks as a launcher does, until it has an answer.
  static compile::HelperReply settle(Helper& helper, int number = 0) {
    for (bool has_cpu = true;;) {
      auto reply = helper.fetch({.key = key_of(number), .is_costly = true, .has_cpu = has_cpu}, {});
      has_cpu = reply.kind == Kind::unclaimed;
      if (reply.kind != Kind::wait && !has_cpu) return reply;
      std::this_thread::sleep_for(std::chrono::milliseconds(reply.wait_milliseconds));
    }
  }

  void fail_requests(std::string_view failing_method, const Fault& fault) {
    const std::lock_guard lock(server.mutex);
    server.fault = [=](std::string_view method, const std::string& /*name*/) {
      return method == failing_method ? std::optional(fault) : std::nullopt;
    };
  }

  MemoryServer server;
  std::atomic<int> warnings = 0;
};

TEST_F(Machines, CompileEachFileOnce) {
  constexpr int files = 40;
  std::atomic<int> compiles = 0;
  {
    std::deque<std::jthread> threads;
    for (int i = 0; i < 4; ++i) {
      threads.emplace_back([&] {
        const auto helper = machine();
        for (int file = 0; file < files; ++file) {
          const auto reply = settle(*helper, file);
          if (reply.kind == Kind::hit) {
            EXPECT_EQ(reply.bundle, key_of(file));
          } else {
            ++compiles;
            helper->upload({key_of(file), key_of(file)}, {});
          }
        }
        helper->finish({});
      });
    }
  }
  EXPECT_EQ(compiles, files);
  EXPECT_EQ(warnings, 0);
}

TEST_F(Machines, LetOnlyOneTakeOverFromADeadMachine) {
  server.silence = 0.05;
  EXPECT_EQ(ask(*machine()), Kind::claimed);
  const auto second = machine();
  EXPECT_EQ(settle(*second).kind, Kind::claimed);
  server.silence = 1000;
  const auto third = machine();
  EXPECT_EQ(ask(*third), Kind::wait);
  second->upload({key_of(0), "object"}, {});
  EXPECT_EQ(settle(*third).bundle, "object");
  EXPECT_EQ(second->finish({}).taken_over, 1);
}

TEST_F(Machines, TakeOverAReleasedClaimFromALiveMachine) {
  const auto first = machine();
  const auto second = machine();
  EXPECT_EQ(ask(*first, 0), Kind::claimed);
  EXPECT_EQ(ask(*first, 1), Kind::claimed);
  first->answer(std::string(compile::helper_protocol) +
                codec::encode(compile::HelperRequest(compile::ReleaseClaim{key_of(0)})));
  EXPECT_EQ(settle(*second, 0).kind, Kind::claimed);
  EXPECT_EQ(ask(*second, 1), Kind::wait);
}

TEST_F(Machines, DoNotWaitForAResultThatWasEvicted) {
  const auto first = machine();
  EXPECT_EQ(ask(*first), Kind::claimed);
  first->upload({key_of(0), "object"}, {});
  first->finish({});
  std::erase_if(server.values, [](const auto& item) { return item.first.contains("bundle"); });
  EXPECT_EQ(ask(*machine()), Kind::claimed);
}

TEST_F(Machines, PassAClaimThatWasReservedAndNeverWritten) {
  server.silence = 0.05;
  server.values[Names("", "").claim(key_of(0), 0)] = "";
  EXPECT_EQ(settle(*machine()).kind, Kind::claimed);
}

TEST_F(Machines, WaitForARateLimitToReadButNotToClaim) {
  const auto helper = machine();
  fail_requests("create", {Fault::Kind::rate_limit, "", 60});
  EXPECT_EQ(ask(*helper), Kind::miss);
  fail_requests("get", {Fault::Kind::rate_limit, "", 60});
  EXPECT_EQ(ask(*helper, 1), Kind::wait);
  EXPECT_EQ(warnings, 0);
}

TEST_F(Machines, DoNotWaitForALongRateLimit) {
  const auto helper = machine();
  fail_requests("get", {Fault::Kind::rate_limit, "", 3600});
  EXPECT_EQ(ask(*helper), Kind::miss);
  fail_requests("put", {Fault::Kind::rate_limit, "", 3600});
  helper->upload({key_of(0), "object"}, {});
  EXPECT_EQ(helper->finish({}).not_uploaded, 1);
  EXPECT_EQ(warnings, 1);
}

TEST_F(Machines, KeepWaitingDuringAShortOutage) {
  const auto first = machine();
  const auto second = machine();
  EXPECT_EQ(ask(*first), Kind::claimed);
  EXPECT_EQ(ask(*second), Kind::wait);
  fail_requests("get", {});
  EXPECT_EQ(ask(*second), Kind::wait);
  fail_requests("", {});
  first->upload({key_of(0), "object"}, {});
  EXPECT_EQ(settle(*second).bundle, "object");
}

TEST_F(Machines, GiveUpTheirUploadsWhenInterrupted) {
  const auto helper = machine();
  fail_requests("put", {Fault::Kind::rate_limit, "", 90});
  helper->upload({key_of(0), "object"}, {});
  std::stop_source interruption;
  interruption.request_stop();
  EXPECT_EQ(helper->finish(interruption.get_token()).not_uploaded, 1);
}

TEST_F(Machines, IgnoreARequestWhoseKeyIsNotOne) {
  const compile::HelperRequest request = compile::UploadBundle{"../other", "object"};
  const auto helper = machine();
  EXPECT_EQ(helper->answer(std::string(compile::helper_protocol) + codec::encode(request)), "");
  helper->finish({});
  EXPECT_THAT(server.values, testing::IsEmpty());
}

TEST(Polls, AreSpreadOutAfterABurst) {
  PollBudget budget(3);
  const double start = now_seconds();
  double last = 0;
  for (int i = 0; i < 28; ++i) last = budget.reserve();
  EXPECT_GE(last - start, 59.9);
}

}  // namespace
}  // namespace wheelmill::remote
