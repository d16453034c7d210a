#include "compile/admission/wait_notice.hpp"

namespace wheelmill::compile {
namespace {

const char* describe_wait(WaitReason awaited) {
  switch (awaited) {
    case WaitReason::same_compile: return "another job or build that is compiling the same code";
    case WaitReason::other_machine:
      return "another machine that is compiling the same code, or for the remote store's rate limit";
    case WaitReason::disk: return "space in the temporary directory (see TMPDIR)";
    case WaitReason::worker: return "a worker, or for a free CPU on this machine";
    case WaitReason::memory:
      return "memory, which other jobs or builds on this machine are using (see --memory)";
    default: return "a free CPU: other jobs or builds on this machine are using them all (see --cpus)";
  }
}

}  // namespace

std::optional<std::string> WaitNotice::observe(const Activity& activity, Time now) {
  using namespace std::chrono_literals;
  if (activity.running > 0 || activity.waiting == 0) {
    stalled_since_.reset();
    return std::nullopt;
  }
  if (!stalled_since_) stalled_since_ = now;
  const auto printed = last_printed_.find(activity.awaited);
  if (now - *stalled_since_ < 3s || (printed != last_printed_.end() && now - printed->second < 60s))
    return std::nullopt;
  last_printed_[activity.awaited] = now;
  return fmt::format(
      "{} waiting for {}",
      activity.waiting == 1 ? "1 compile is" : fmt::format("{} compiles are", activity.waiting),
      describe_wait(activity.awaited));
}

}  // namespace wheelmill::compile
