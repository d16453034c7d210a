#include "agent/outer.hpp"

#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "agent/isolation/host.hpp"
#include "agent/isolation/linux.hpp"
#include "agent/isolation/sandbox.hpp"
#include "agent/isolation/skeleton.hpp"
#include "agent/stream.hpp"
#include "base/codec.hpp"
#include "base/files.hpp"

namespace wheelmill::agent {
namespace {

Result<JobSpec> read_spec() {
  const auto name = TRY(read_message(STDIN_FILENO));
  if (name != protocol_name) {
    return fail("the engine speaks \"{}\" and this agent \"{}\"", name, protocol_name)
        .help("install both from the same release");
  }
  auto spec = codec::decode<JobSpec>(TRY(read_message(STDIN_FILENO)));
  if (!spec) return fail("the engine sent a malformed job");
  return *std::move(spec);
}

// Removing a folder mostly waits for the disk, so the parts of a job's folder go side by side.
Result<> remove_job_folder(const std::string& folder) {
  constexpr size_t most_threads = 32;
  std::vector<std::jthread> threads;
  for (const auto& top : TRY(list_folder(folder))) {
    const auto parent = join_path(folder, top);
    if (link_info(parent).value_or(FileInfo{}).kind != FileKind::folder) continue;
    for (const auto& name : list_folder(parent).value_or(Strings{})) {
      if (threads.size() == most_threads) break;
      threads.emplace_back([path = join_path(parent, name)] { best_effort(remove_tree(path)); });
    }
  }
  threads.clear();
  return remove_tree(folder);
}

void keep_latest_left(const CacheFolder& cache, size_t most) {
  const auto folders = left_folders(cache.jobs());
  for (size_t i = most; i < folders.size(); ++i) {
    if (const auto seized = seize_folder(folders[i])) best_effort(remove_job_folder(folders[i]));
  }
}

// In a child of its own, whose mounts go with it and leave the job's folder plain to remove.
[[noreturn]] void become_inner_agent(const JobSpec& spec, const std::string& folder,
                                     const std::string& skeleton) {
  umask(022);
  const auto command = spec.isolation == Isolation::sandbox ? prepare_sandbox(spec, folder, skeleton)
                                                            : prepare_host(spec, folder);
  const auto error = command ? replace_process(*command) : command.error();
  best_effort(write_all(STDERR_FILENO, render(error)));
  _exit(1);
}

}  // namespace

Result<int> run_outer_agent() {
  const auto spec = TRY(read_spec());
  const CacheFolder cache{spec.cache_folder};
  TRY(make_folders(cache.jobs()));
  const bool needs_skeleton = spec.isolation == Isolation::sandbox && getuid() != 0;
  const auto skeleton = needs_skeleton ? TRY(hold_skeleton(cache)) : Skeleton{};
  const bool reopens = !spec.left_folder.empty();
  const auto folder = reopens ? spec.left_folder : join_path(TRY(real_path(cache.jobs())), random_name());
  if (!reopens) TRY(make_folders(folder, 0700));
  const Fd hold = TRY(reopens ? seize_folder(folder) : hold_folder(folder));

  linux_only::adopt_orphans();
  const pid_t inner = fork();
  if (inner < 0) return fail_errno("start", "the job");
  if (inner == 0) become_inner_agent(spec, folder, skeleton.path);

  // Whatever ends the engine or the inner agent, this process stays to clean up.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) std::signal(signal, SIG_IGN);
  close(STDIN_FILENO);
  close(STDOUT_FILENO);
  int status = 0;
  for (pid_t ended = 0; ended != inner && ended >= 0;) ended = wait(&status);
  linux_only::end_children();
  if (WIFEXITED(status) && WEXITSTATUS(status) == leave_files_status && mark_as_left(folder)) {
    keep_latest_left(cache, spec.most_left);
    return 0;
  }
  if (!reopens) TRY(remove_job_folder(folder));
  return status == 0 ? 0 : 1;
}

}  // namespace wheelmill::agent
