#include "agent/outer/claims.hpp"

#include <fcntl.h>

#include <set>
#include <thread>

#include "agent/outer/cache_directory.hpp"
#include "base/files.hpp"
#include "base/lock.hpp"
#include "base/process.hpp"

namespace wheelmill::agent {
namespace {

struct Needs {
  std::vector<Gpu> candidates;
  size_t gpu_count = 0;
  std::set<int> ports;
};

Result<Needs> find_needs(const JobSpec& spec) {
  Needs needs;
  for (const auto& port : spec.container.ports) needs.ports.insert(port.outer);
  for (const auto& service : spec.services) {
    for (const auto& port : service.ports) needs.ports.insert(port.outer);
  }
  needs.ports.erase(0);

  const auto& wish = spec.gpus;
  if (wish.count == 0) return needs;
  const auto all = find_gpus();
  needs.candidates = all;
  if (!spec.is_scheduled) std::erase_if(needs.candidates, [&](const Gpu& gpu) { return !fits(gpu, wish); });
  needs.gpu_count = wish.count == every_gpu ? std::max<size_t>(needs.candidates.size(), 1) : wish.count;
  if (needs.gpu_count <= needs.candidates.size()) return needs;
  if (!wish.required) return Needs{.ports = needs.ports};
  const auto kind = join(words_of_name(wish.model), " ") + (wish.arch.empty() ? "" : " " + wish.arch);
  return fail(
             "the job needs {}{}, and {} has {}", count_of(needs.gpu_count, "GPU"),
             kind.empty() ? "" : fmt::format(" ({})", trim(kind)),
             spec.is_scheduled ? "its allocation on " + environment_value("SLURMD_NODENAME") : "this machine",
             describe_gpus(names_of(all)))
      .help("set the runner's `gpus` to another model or to 0{}; `wheelmill doctor` lists the available GPUs",
            spec.isolation == Isolation::container
                ? ", or pass --drop-option gpus to ignore the container's request"
                : "");
}

Result<bool> try_lock(const std::string& path, Claims& claims) {
  TRY(make_directories(parent_path(path)));
  Fd file = TRY(open_file(path, O_RDWR | O_CREAT));
  if (!TRY(try_to_lock(file, LockMode::exclusive, path))) return false;
  claims.locks.push_back(std::move(file));
  return true;
}

// Returns a description of the resource that is busy, or "" if everything was claimed.
Result<std::string> try_claims(const JobSpec& spec, const Needs& needs, Claims& claims) {
  const auto directory = CacheDirectory{spec.cache_directory}.claims();
  for (const int port : needs.ports) {
    if (!TRY(try_lock(fmt::format("{}/port-{}", directory, port), claims)))
      return fmt::format("port {}, which another job's container is using", port);
  }
  for (const auto& gpu : needs.candidates) {
    if (claims.gpus.size() < needs.gpu_count &&
        (spec.is_scheduled || TRY(try_lock(join_path(directory, gpu.id), claims))))
      claims.gpus.push_back(gpu);
  }
  return claims.gpus.size() < needs.gpu_count ? count_of(needs.gpu_count, "free GPU") : "";
}

}  // namespace

Result<Claims> wait_for_claims(const JobSpec& spec, const std::function<void(const std::string&)>& tell,
                               const std::stop_token& stop) {
  const auto needs = TRY(find_needs(spec));
  for (std::string told; !stop.stop_requested();) {
    Claims claims;
    const auto busy_resource = TRY(try_claims(spec, needs, claims));
    if (busy_resource.empty()) return claims;
    claims = {};
    if (std::exchange(told, busy_resource) != busy_resource) tell(busy_resource);
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  return fail("the job was cancelled");
}

}  // namespace wheelmill::agent
