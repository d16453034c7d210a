#include "agent/compiles.hpp"

#include <unistd.h>

#include <csignal>

#include "agent/isolation/place.hpp"
#include "base/codec.hpp"
#include "compile/activity.hpp"
#include "compile/admission/cgroup.hpp"
#include "compile/heartbeat.hpp"
#include "compile/launcher/launcher.hpp"
#include "compile/process_tree.hpp"
#include "compile/settings.hpp"

namespace wheelmill::agent {

void share_compiles(const JobSpec& spec, const Layout& layout, JobPlace& place) {
  place.compile_log = layout.compile_logs + "/compiles";
  place.environment.merge(compile::environment({
      .hook = join_path(layout.programs, hook_name),
      .launcher = place.agent,
      .objects = layout.objects,
      .ledger = layout.ledger,
      .log = place.compile_log,
      .options = compile::fit_to_machine(spec.compile_options),
  }));
}

Result<std::string> read_compiles(const ReadActivity& request) {
  return codec::encode(compile::read_activity(request.compile_log, request.offset));
}

std::jthread suspend_job_with_engine() {
  return compile::repeat_every(0.5, [was_stopped = false]() mutable {
    const bool is_stopped = compile::is_stopped(getppid());
    // SIGSTOP is repeated, to reach a process that was being forked the first time.
    if (!std::exchange(was_stopped, is_stopped) && !is_stopped) return;
    for (const int process : compile::process_tree(getpid())) {
      if (process != getpid()) kill(process, is_stopped ? SIGSTOP : SIGCONT);
    }
  });
}

std::vector<int> processes_under(int process) { return compile::process_tree(process); }

Result<int> launch_compiler(const Strings& arguments) { return compile::launcher_main(arguments); }

}  // namespace wheelmill::agent
