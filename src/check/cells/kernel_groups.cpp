#include "check/cells/kernel_groups.hpp"

#include <map>

#include "check/cells/axes.hpp"

namespace wheelmill::check {

std::vector<KernelGroup> kernel_groups(const plan::Plan& plan, const AxisNames& names) {
  std::vector<KernelGroup> groups;
  for (const auto& job : plan.jobs) {
    std::map<std::pair<std::string, Strings>, size_t> positions;
    for (const auto& cell : job.cells) {
      const auto rest = matrix_without_python(cell.matrix, names);
      if (!rest) continue;
      const auto [position, is_new] = positions.try_emplace({*rest, cell.runs_on}, groups.size());
      if (is_new) groups.emplace_back();
      groups[position->second].push_back(&cell);
    }
  }
  std::erase_if(groups, [](const KernelGroup& group) { return group.size() < 2; });
  return groups;
}

}  // namespace wheelmill::check
