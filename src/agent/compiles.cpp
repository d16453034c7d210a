#include "agent/compiles.hpp"

#include <unistd.h>

#include <csignal>

#include "agent/inner/server.hpp"
#include "agent/isolation/place.hpp"
#include "agent/outer/cache_directory.hpp"
#include "agent/protocol/greeting.hpp"
#include "base/codec.hpp"
#include "compile/activity.hpp"
#include "compile/admission/cgroup.hpp"
#include "compile/heartbeat.hpp"
#include "compile/launcher/launcher.hpp"
#include "compile/process_tree.hpp"
#include "compile/settings.hpp"
#include "compile/storage/eviction.hpp"
#include "compile/workers/confinement.hpp"
#include "compile/workers/worker.hpp"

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

Result<int> serve_as_worker(const JobSpec& spec, const std::string& directory, const std::string& ledger) {
  // The outer agent, which is the parent, survives these signals and cleans up.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) std::signal(signal, SIG_DFL);
  const compile::ToolStore tools(CacheDirectory{spec.cache_directory}.worker_tools());
  tools.remove_unused();
  JobPlace place{.compile_limits = compile::fit_to_machine(spec.compile_options)};
  if (!compile::can_confine_files())
    place.notes.emplace_back(
        "its kernel has no Landlock, so the programs that a job sends there can read and change your files");
  const compile::Worker worker({.launcher = TRY(own_program()),
                                .ledger = ledger,
                                .log = directory + "/compiles",
                                .options = place.compile_limits},
                               tools, directory);
  after_silence(spec.connection_timeout_seconds, [] { _exit(1); });
  TRY(tell_place(place));
  Connection connection(Fd(STDIN_FILENO), Fd(STDOUT_FILENO), Connection::Side::agent);
  // Exit without waiting for running tasks. The outer agent kills their processes.
  _exit(serve(connection, [&](std::string_view request, Channel& channel) {
    auto pool = compile::MessageStream::over_channel(channel);
    return worker.answer(request, pool, channel.stop_token());
  }));
}

Result<int> run_confined_tool(const std::string& writable, const Strings& arguments) {
  return std::unexpected(compile::run_confined(writable, arguments));
}

std::string evict_objects(const std::string& objects, const SweepLimits& limits) {
  const auto removed = compile::evict(objects, limits.max_bytes, limits.max_age_seconds);
  if (!removed) return fmt::format("Did not trim the object cache: {}\n", removed.error().message);
  if (removed->bytes == 0) return {};
  return fmt::format("Removed {}, {}\n", count_of(removed->entries, "object"), format_size(removed->bytes));
}

}  // namespace wheelmill::agent
