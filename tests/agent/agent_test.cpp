#include <csignal>
#include <future>
#include <thread>

#include "agent/protocol/stream.hpp"
#include "support/support.hpp"

namespace wheelmill::agent {
namespace {

using testing::HasSubstr;

// Two connected endpoints. The test can get the first two channels that the far end accepts.
struct Ends {
  Pipe out = must(make_pipe());
  Pipe back = must(make_pipe());
  Connection near{std::move(back.read), std::move(out.write), Connection::Side::engine};
  Connection far{std::move(out.read), std::move(back.write), Connection::Side::agent};
  std::array<std::promise<Channel>, 2> accepted;
  std::jthread near_reader{[this] { near.read_until_closed({}); }};
  std::jthread far_reader{[this] {
    size_t count = 0;
    far.read_until_closed(
        [&](Channel channel, const std::string&) { accepted.at(count++).set_value(std::move(channel)); });
  }};

  Ends() { std::signal(SIGPIPE, SIG_IGN); }
  ~Ends() {
    near.hang_up();
    far.hang_up();
  }
  Channel accept(size_t index) { return accepted.at(index).get_future().get(); }
};

TEST(Stream, AnUnreadChannelDoesNotBlockOthers) {
  Ends ends;
  auto flooded = ends.near.open("first");
  const std::string flood(5'000'000, 'x');
  const std::jthread sender([&, far = ends.accept(0)]() mutable {
    far.send(flood);
    far.close("sent");
  });

  auto other = ends.near.open("second");
  ends.accept(1).close(fail("refused"));
  EXPECT_EQ(error_of(other.result()), "refused");

  size_t received = 0;
  while (const auto piece = flooded.receive()) received += piece->size();
  EXPECT_EQ(received, flood.size());
  EXPECT_EQ(must(flooded.result()), "sent");
}

TEST(Stream, DroppingAChannelStopsItsOtherEnd) {
  Ends ends;
  ends.near.open("dropped");
  auto far = ends.accept(0);
  EXPECT_EQ(far.receive(), std::nullopt);
  EXPECT_TRUE(far.stop_token().stop_requested());
}

TEST(Stream, ALostConnectionFailsOpenAndLaterChannels) {
  Ends ends;
  auto channel = ends.near.open("open");
  ends.far.hang_up();
  EXPECT_THAT(error_of(channel.result()), HasSubstr("lost"));
  EXPECT_THAT(error_of(ends.near.open("later").result()), HasSubstr("lost"));
}

}  // namespace
}  // namespace wheelmill::agent
