#include "compile/launcher/launcher.hpp"

#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "compile/admission/cgroup.hpp"
#include "compile/admission/cpu_slot.hpp"
#include "compile/admission/ninja.hpp"
#include "compile/args/compilers.hpp"
#include "compile/args/probe.hpp"
#include "compile/child.hpp"
#include "compile/executor/pool_executor.hpp"
#include "compile/launcher/launch.hpp"
#include "compile/storage/local_storage.hpp"

namespace wheelmill::compile {
namespace {

// The executor is not used, because it would store a memory estimate for each probe's random path.
Result<int> run_admitted_probe(const Settings& settings, const Command& compiler) {
  LauncherStatus status(settings.log);
  CpuSlot slot(settings, status);
  slot.reserve({.bytes = gigabyte, .is_short = true});
  const auto ran = TRY(watch_child(compiler, [&](uint64_t bytes) { return slot.may_use(bytes); })).captured;
  best_effort(write_all(STDOUT_FILENO, ran.output));
  best_effort(write_all(STDERR_FILENO, ran.error));
  return ran.status;
}

}  // namespace

int launcher_main(const Strings& arguments) {
  if (arguments.size() < 2) return report(fail("expected a compiler's path and its command line").error());
  const auto& file = arguments[0];
  Command compiler{.arguments = {arguments.begin() + 1, arguments.end()},
                   .environment = current_environment(),
                   .program = file.contains('/') ? file : "./" + file};

  const auto family = identify_program(compiler.program);
  auto settings = read_settings(*compiler.environment);
  const Strings words(arguments.begin() + 2, arguments.end());
  if (family == family_ninja && value_or(*compiler.environment, "WHEELMILL_KEEP_JOBS").empty()) {
    // ninja's own default is also the number of CPUs plus two.
    compiler = settings.helper.empty() && settings.pool.empty()
                   ? raise_ninja_jobs(compiler, settings.options.cpus + 2)
                   : offer_whole_queue(compiler, settings.options.cpus);
  }
  if (family == family_none || family == family_ninja) {
    const auto error = replace_process(compiler);
    if (error.system_code != ENOEXEC) return report(error);
    // A script that lacks "#!" is run by the shell, as execvp would do.
    compiler.arguments[0] = std::exchange(compiler.program, "/bin/sh");
    compiler.arguments.insert(compiler.arguments.begin(), "sh");
    return report(replace_process(compiler));
  }

  // Any compiler that this compiler starts is part of the same work, so it must not be logged or admitted
  // again.
  compiler.environment->erase("WHEELMILL_LAUNCHER");
  const auto call = parse_compiler_call(family, words);
  const auto probe = recognise_probe(call, current_directory().value_or("/"), *compiler.environment);
  if (call.sources.empty() || probe == Probe::light) return report(replace_process(compiler));

  std::signal(SIGCHLD, SIG_DFL);  // If SIGCHLD were ignored, a child's exit status would be lost.
  settings.options.memory_bytes = memory_limit(settings.options.memory_bytes);
  if (probe == Probe::may_be_heavy) {
    const auto status = run_admitted_probe(settings, compiler);
    return status ? *status : report(status.error());
  }
  LocalStorage directory(settings.objects, settings.options.cache_bytes);
  ScopedStorage storage(directory, settings.scope);
  LocalExecutor local(directory);
  PoolExecutor pool(settings, directory);
  Executor& executor = settings.pool.empty() ? static_cast<Executor&>(local) : pool;
  return launch({settings, storage, executor, settings.helper.empty() ? nullptr : &storage},
                family == family_nvcc ? Driver::nvcc : Driver::gcc, compiler, call);
}

}  // namespace wheelmill::compile
