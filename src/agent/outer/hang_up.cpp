#include "agent/outer/hang_up.hpp"

#include <poll.h>
#include <unistd.h>

#include <array>

#include "base/os.hpp"

namespace wheelmill::agent {

Result<std::unique_ptr<HangUpWatch>> HangUpWatch::start() {
  return std::make_unique<HangUpWatch>(TRY(make_pipe()));
}

HangUpWatch::HangUpWatch(Pipe end)
    : end_(std::move(end)), thread_([this] {
        std::array<pollfd, 2> watched{{{STDIN_FILENO, os::hang_up_event()}, {end_.read.get(), POLLIN}}};
        while (poll(watched.data(), watched.size(), -1) < 0) {
        }
        if (watched[0].revents != 0) hung_up_.request_stop();
      }) {}

}  // namespace wheelmill::agent
