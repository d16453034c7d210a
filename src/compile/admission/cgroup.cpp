#include "compile/admission/cgroup.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/os.hpp"
#include "base/process.hpp"
#include "compile/admission/slurm_share.hpp"

namespace wheelmill::compile {
namespace {

// Returns the directories of the process's cgroups and of their ancestors. For cgroups version 1, only those
// of this controller are returned.
Strings cgroup_directories(std::string_view membership, const std::string& root,
                           std::string_view controller) {
  Strings directories;
  for (const auto line : split_lines(membership)) {
    // "4:memory:/path" in version 1, "0::/path" in version 2.
    const auto fields = split(line, ':');
    if (fields.size() < 3 || !fields[2].starts_with('/')) continue;
    if (!fields[1].empty() && std::ranges::count(split(fields[1], ','), controller) == 0) continue;
    const auto mount = fields[1].empty() ? root : join_path(root, controller);
    for (auto group = normal_path(line.substr(fields[0].size() + fields[1].size() + 2));;
         group = parent_path(group)) {
      directories.push_back(mount + group);
      if (group == "/") break;
    }
  }
  return directories;
}

// Reads one number from a control file. "max", -1 and a missing file all give 0, which means no limit.
uint64_t cgroup_number(const std::string& directory, std::string_view file, size_t word = 0) {
  const auto text = read_file(join_path(directory, file)).value_or("");
  const auto words = split_words(text);
  return word < words.size() ? std::max<int64_t>(parse_integer(words[word]).value_or(0), 0) : 0;
}

void tighten(std::optional<uint64_t>& tightest, uint64_t limit) {
  if (limit > 0) tightest = std::min(tightest.value_or(limit), limit);
}

std::string own_cgroups() { return read_file("/proc/self/cgroup").value_or(""); }

}  // namespace

std::optional<uint64_t> cgroup_memory_limit(std::string_view membership, const std::string& root) {
  std::optional<uint64_t> tightest;
  for (const auto& directory : cgroup_directories(membership, root, "memory")) {
    for (const char* file : {"memory.max", "memory.high", "memory.limit_in_bytes"})
      tighten(tightest, cgroup_number(directory, file));
  }
  return tightest;
}

std::optional<uint64_t> cgroup_cpu_limit(std::string_view membership, const std::string& root) {
  std::optional<uint64_t> tightest;
  const auto note = [&](uint64_t quota, uint64_t period) {
    if (period > 0) tighten(tightest, (quota + period - 1) / period);
  };
  for (const auto& directory : cgroup_directories(membership, root, "cpu")) {
    note(cgroup_number(directory, "cpu.max"), cgroup_number(directory, "cpu.max", 1));
    note(cgroup_number(directory, "cpu.cfs_quota_us"), cgroup_number(directory, "cpu.cfs_period_us"));
  }
  return tightest;
}

uint64_t memory_limit(uint64_t wanted) {
  const auto installed = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  const auto allowed = cgroup_memory_limit(own_cgroups(), "/sys/fs/cgroup");
  // The other 10% is left for everything else: Python with torch loaded, linkers and the system.
  const uint64_t most = std::min(installed, allowed.value_or(installed)) / 10 * 9;
  return wanted > 0 ? std::min(wanted, most) : most;
}

int cpu_limit() {
  auto allowed = cgroup_cpu_limit(own_cgroups(), "/sys/fs/cgroup");
  tighten(allowed, os::usable_cpus());
  tighten(allowed, slurm_cpus(current_environment()));
  return static_cast<int>(allowed.value_or(1));
}

Options fit_to_machine(Options options) {
  if (options.cpus == 0) options.cpus = cpu_limit();
  options.memory_bytes = memory_limit(options.memory_bytes);
  if (const uint64_t share = slurm_memory_bytes(current_environment()); share > 0)
    options.memory_bytes = std::min(options.memory_bytes, share / 10 * 9);
  return options;
}

}  // namespace wheelmill::compile
