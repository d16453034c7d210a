#include "compile/admission/slurm_share.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "base/process.hpp"

namespace wheelmill::compile {
namespace {

// salloc sets the other variables on the login node too, where they do not apply.
uint64_t slurm_number(const StringMap& environment, std::string_view name) {
  if (!environment.contains("SLURMD_NODENAME")) return 0;
  return std::clamp<int64_t>(parse_integer(value_or(environment, name)).value_or(0), 0, INT32_MAX);
}

}  // namespace

uint64_t slurm_cpus(const StringMap& environment) { return slurm_number(environment, "SLURM_CPUS_ON_NODE"); }

uint64_t slurm_memory_bytes(const StringMap& environment) {
  if (const uint64_t all = slurm_number(environment, "SLURM_MEM_PER_NODE"); all > 0) return all << 20;
  if (const uint64_t each = slurm_number(environment, "SLURM_MEM_PER_CPU"); each > 0)
    return (each * slurm_cpus(environment)) << 20;
  const uint64_t job = slurm_number(environment, "SLURM_JOB_ID");
  if (job == 0) return 0;
  const auto answer = capture(
      {{"squeue", "--noheader", fmt::format("--jobs={}", job), "--Format=tres-alloc:500"}, environment});
  return answer ? memory_of_one_node(answer->output) : 0;
}

uint64_t memory_of_one_node(std::string_view resources) {
  double bytes = 0;
  int64_t nodes = 1;
  for (const auto item : split(trim(resources), ',')) {
    if (item.starts_with("node=")) nodes = std::max<int64_t>(parse_integer(item.substr(5)).value_or(1), 1);
    const size_t unit =
        item.starts_with("mem=") ? std::string_view("MGT").find(item.back()) : std::string_view::npos;
    if (unit != std::string_view::npos)
      bytes = std::ldexp(std::strtod(std::string(item.substr(4)).c_str(), nullptr),
                         20 + 10 * static_cast<int>(unit));
  }
  // A cluster that does not track memory gives each node 1 MB.
  bytes /= static_cast<double>(nodes);
  return bytes > 2e6 && bytes < 1e18 ? static_cast<uint64_t>(bytes) : 0;
}

}  // namespace wheelmill::compile
