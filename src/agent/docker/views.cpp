#include "agent/docker/views.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "base/os.hpp"

namespace wheelmill::agent {
namespace {

// Entering a namespace needs a process with one thread.
Result<Fd> copy_view(int process, const std::string& path, const Fd& nothing) {
  Pipe ends = os::open_socket_pair();
  const int helper = TRY(spawn({{TRY(own_program()), "copy-view", std::to_string(process), path}},
                               {ends.write.get(), nothing.get(), nothing.get()}));
  ends.write.close();
  best_effort(wait_for(helper));
  return os::receive_descriptor(ends.read);
}

}  // namespace

JobViews::~JobViews() {
  for (const auto& target : targets_) {
    os::detach_mounts(target);
    // This must not be recursive: if the mount were still there, it would lead to the shared caches.
    if (rmdir(target.c_str()) != 0) unlink(target.c_str());
    rmdir(parent_path(target).c_str());
  }
}

Result<std::string> JobViews::attach(const ContainerEngine& engine, int process, const JobPath& path) {
  const bool is_root = geteuid() == 0;
  if (!is_root && !engine.is_podman) return fail("only root can give docker the job's mounts");
  const Fd nothing = TRY(open_file("/dev/null", O_RDWR));
  const Fd copy = TRY(copy_view(process, path.real, nothing));

  // Root's mount is visible to the whole machine. If this process is killed, the mount must not be in a
  // directory that `cache gc` or a cleaner of /tmp empties.
  const auto directory =
      fmt::format("{}/wheelmill-view-{}", is_root ? "/run" : job_directory_, random_name());
  auto target = directory + "/view";
  {
    const std::lock_guard lock(mutex_);
    targets_.push_back(target);
  }
  TRY(make_directories(directory, 0700));
  TRY(path.is_directory ? make_directories(target) : write_file(target, ""));
  if (is_root) {
    TRY(os::attach_mounts(copy.get(), target));
    return target;
  }
  const int helper = TRY(spawn(engine.command({"unshare", TRY(own_program()), "attach-view", target}),
                               {copy.get(), nothing.get(), nothing.get()}));
  if (TRY(wait_for(helper)) != 0) return fail("`podman unshare` cannot attach the job's mounts");
  return target;
}

Result<int> send_view(int process, const std::string& path) {
  const Fd copy = TRY(os::copy_mounts_of(process, path));
  TRY(os::send_descriptor(Fd(STDIN_FILENO), copy.get()));
  return 0;
}

}  // namespace wheelmill::agent
