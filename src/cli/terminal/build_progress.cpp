#include "cli/terminal/build_progress.hpp"

#include <unistd.h>

#include <algorithm>

#include "cli/terminal/output.hpp"
#include "report/terminal/worker_status.hpp"

namespace wheelmill::cli {

BuildProgress::BuildProgress(const app::BuildCache& cache, bool shows_line) : cache_(cache) {
  if (shows_line) line_.emplace(STDERR_FILENO);
}

void BuildProgress::update() {
  auto activity = compile::read_launchers(cache_.settings().log);
  if (const auto notice = wait_notice_.observe(activity, std::chrono::steady_clock::now()))
    print_to_stderr(fmt::format("wheelmill: {}\n", *notice));
  if (!line_) return;
  compile::read_new_records(cache_.settings().log, log_offset_, activity);
  log_offset_ += activity.records.size();
  finished_files_ += std::ranges::count(activity.records, '\n');
  line_->show(describe(activity));
}

void BuildProgress::hide() {
  if (line_) line_->hide();
}

// There is no line while nothing compiles, so that an interactive command has the whole terminal.
std::string BuildProgress::describe(const compile::Activity& activity) const {
  const uint64_t open_files = activity.running + activity.waiting;
  if (open_files == 0) return {};
  const auto files = fmt::format("Files {} of {}", finished_files_, finished_files_ + open_files);
  const auto load = cache_.worker_load();
  if (load.known() == 0)
    return fmt::format("{} done, {} running, {} waiting", files, activity.running, activity.waiting);
  return fmt::format("{} | Phases {} | Workers {}", files, report::describe_phases(load),
                     report::describe_workers(load));
}

}  // namespace wheelmill::cli
