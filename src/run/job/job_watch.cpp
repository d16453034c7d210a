#include "run/job/job_watch.hpp"

#include "base/codec.hpp"
#include "base/sleep.hpp"
#include "compile/activity.hpp"
#include "compile/record.hpp"

namespace wheelmill::run {
namespace {

std::atomic<int> watched_jobs = 0;

// All jobs together are polled at most 32 times a second.
double poll_interval_seconds() { return std::max(0.5, watched_jobs / 32.0); }

}  // namespace

JobWatch::JobWatch(JobSession& session, JobLog& log)
    : session_(session),
      log_(log),
      thread_([this](const std::stop_token& stop) { poll_until_stopped(stop); }) {
  ++watched_jobs;
}

JobWatch::~JobWatch() { --watched_jobs; }

bool JobWatch::catch_up() {
  const std::lock_guard lock(mutex_);
  for (;;) {
    const auto reply =
        session_.client().open(agent::ReadActivity{session_.place().compile_log, offset_}).result();
    const auto activity = reply ? codec::decode<compile::Activity>(*reply) : std::nullopt;
    if (!activity) return false;
    offset_ += activity->records.size();
    for (auto& record : compile::parse_records(activity->records)) {
      if (record.failed_verification) {
        log_.error({fmt::format("{}: {}", record.source, record.reason)});
        failed_verification_ = true;
      }
      log_.compiled(std::move(record));
    }
    if (activity->has_more) continue;
    if (const auto notice = wait_notice_.observe(*activity, std::chrono::steady_clock::now()))
      log_.line("wheelmill: " + *notice);
    const store::JobLoad load{log_.job(), activity->running, activity->waiting, activity->memory_bytes};
    if (std::exchange(load_, load) != load) log_.load(load);
    return true;
  }
}

bool JobWatch::take_failed_verification() { return failed_verification_.exchange(false); }

void JobWatch::poll_until_stopped(const std::stop_token& stop) {
  while (sleep_unless_stopped(poll_interval_seconds(), stop) && catch_up()) {
  }
}

}  // namespace wheelmill::run
