#include "run/step/background.hpp"

#include <algorithm>

namespace wheelmill::run {
namespace {

bool is_among(const Strings& ids, const std::string& id) {
  return std::ranges::any_of(ids, [&](const auto& other) { return equal_ignoring_case(other, id); });
}

void merge_changes(JobState& job, const JobState& before, const JobState& after) {
  for (const auto& [name, value] : after.env) {
    const auto old = before.env.find(name);
    if (old == before.env.end() || old->second != value) job.env[name] = value;
  }
  for (const auto& directory : after.path) {
    if (std::ranges::count(before.path, directory) == 0) job.add_path(directory);
  }
  const auto added = after.post_steps.begin() + static_cast<ptrdiff_t>(before.post_steps.size());
  job.post_steps.insert(job.post_steps.end(), added, after.post_steps.end());
}

}  // namespace

void Background::start(const JobState& job, Task task) {
  task.frame = std::make_shared<Frame>(*task.frame);
  auto& running = running_.emplace_back(Running{std::move(task), job, job});
  running.task.frame->interrupt = running.interrupt.get_token();
  running.result =
      std::async(std::launch::async, [&running, queued = std::make_unique<Slots::Ticket>(slots_)]() mutable {
        const auto ticket = std::move(queued);
        constexpr auto cancelled = store::Conclusion::cancelled;
        if (!ticket->wait(running.interrupt.get_token()))
          return TaskResult{running.task.step->id, cancelled, cancelled};
        update_job_status(running.job, {});
        return run_task(running.job, running.task, running.job.status);
      });
}

void Background::cancel(const Strings& ids) {
  for (const auto& running : running_) {
    if (is_among(ids, running.task.step->id)) running.interrupt.request_stop();
  }
}

Strings Background::unfinished() const {
  Strings ids;
  for (const auto& running : running_) ids.push_back(running.task.step->id);
  return ids;
}

std::vector<std::pair<const workflow::Step*, TaskResult>> Background::wait(JobState& job,
                                                                           const Strings& ids) {
  std::vector<std::pair<const workflow::Step*, TaskResult>> results;
  running_.remove_if([&](Running& running) {
    if (!is_among(ids, running.task.step->id)) return false;
    results.emplace_back(running.task.step, running.result.get());
    merge_changes(job, running.at_start, running.job);
    return true;
  });
  return results;
}

}  // namespace wheelmill::run
