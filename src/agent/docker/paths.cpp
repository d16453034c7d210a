#include "agent/docker/paths.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "agent/outer/cache_directory.hpp"

namespace wheelmill::agent {
namespace {

// The job has already followed its links. A link that is left would be followed on the machine.
bool is_same_file(const std::string& on_machine, const JobPath& path) {
  struct stat status{};
  return real_path(on_machine).value_or("") == on_machine && stat(on_machine.c_str(), &status) == 0 &&
         static_cast<uint64_t>(status.st_dev) == path.device && status.st_ino == path.inode;
}

}  // namespace

Result<StringMap> cache_directories_of(const JobSpec& spec, const JobResources& resources,
                                       const Layout& layout) {
  return StringMap{{layout.programs, parent_path(TRY(own_program()))},
                   {layout.objects, CacheDirectory{spec.cache_directory}.objects()},
                   {layout.ledger, resources.ledger},
                   {layout.compile_logs, resources.compile_logs()}};
}

JobPaths::JobPaths(const Layout& layout, std::string job_directory, StringMap shared)
    : root_(layout.root),
      job_directory_(std::move(job_directory)),
      shared_(std::move(shared)),
      views_(job_directory_) {}

bool JobPaths::is_own(const JobPath& path) const {
  const auto own = normal_path(root_ + path.real);
  return is_within(own, job_directory_) && is_same_file(own, path);
}

std::optional<std::string> JobPaths::on_machine(const JobPath& path) const {
  if (is_own(path)) return normal_path(root_ + path.real);
  for (const auto& [inside, outside] : shared_) {
    if (!is_within(normal_path(path.real), inside)) continue;
    auto file = normal_path(real_path(outside).value_or(outside) + path.real.substr(inside.size()));
    if (is_same_file(file, path)) return file;
  }
  return std::nullopt;
}

Result<EnginePath> JobPaths::copy_file(const Caller& caller, const JobPath& path) const {
  const auto copy = join_path(job_directory_, "copy-" + random_name());
  TRY(write_file(copy, TRY(caller.ask(path.real, PathQuestion::Action::read)).contents, 0755));
  return EnginePath{copy, false};
}

Result<EnginePath> JobPaths::locate(const ContainerEngine& engine, const Caller& caller,
                                    const JobPath& path) {
  if (root_.empty()) {
    // The job sees the machine. But a container may be root, and must not change what the job could not.
    const bool is_users = file_info(path.real).value_or(FileInfo{}).owner == getuid();
    return EnginePath{path.real, is_users || path.real == "/tmp" || is_own(path)};
  }
  const auto plain = on_machine(path);
  // The job has the agent's own directory read-only.
  const bool writable = !plain || !is_within(*plain, parent_path(TRY(own_program())));
  if (plain && !path.has_mounts_below) return EnginePath{*plain, writable};
  const auto view = views_.attach(engine, caller.process(), path);
  if (view) return EnginePath{*view};
  if (plain) {
    caller.print_error(fmt::format(
        "warning: the container sees only the job's own files in {}, not its system directories\n",
        path.real));
    return EnginePath{*plain, writable};
  }
  if (!path.is_directory) return copy_file(caller, path);
  return fail("cannot give the job's {} to a container: {}", path.real, view.error().message)
      .help("copy it to the workspace, or pass --allow-option volume={} to mount the machine's own",
            path.real);
}

Result<EnginePath> JobPaths::locate(const ContainerEngine& engine, const Caller& caller,
                                    const std::string& path) {
  return locate(engine, caller, TRY(caller.ask(path)));
}

}  // namespace wheelmill::agent
