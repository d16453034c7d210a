#include "check/cells/kernel_groups.hpp"

#include <algorithm>
#include <map>

#include "check/cells/axes.hpp"
#include "json/json.hpp"

namespace wheelmill::check {
namespace {

// Matrices use the value "cpu" in place of a CUDA version for the builds that have no GPU code.
bool names_cpu_build(const json::Value& value) {
  return equal_ignoring_case(value.string(), "cpu") ||
         std::ranges::any_of(value.object(),
                             [](const auto& member) { return names_cpu_build(member.second); });
}

// Returns what the cell must have in common with the others of its group, or nothing if it can join none.
std::optional<Strings> group_key(const CompilingCell& compiling, const AxisNames& names) {
  Strings key{compiling.job->id, compiling.container, join(compiling.cell->runs_on, "\n")};
  auto levels = compiling.job->callers;
  levels.push_back(compiling.cell);
  bool has_python = false;
  for (const auto* cell : levels) {
    if (names_cpu_build(cell->matrix)) return std::nullopt;
    const auto rest = matrix_without_python(cell->matrix, names);
    has_python |= rest.has_value();
    key.push_back(rest.value_or(json::to_json(cell->matrix)));
  }
  return has_python ? std::optional(key) : std::nullopt;
}

}  // namespace

std::vector<KernelGroup> kernel_groups(const std::vector<CompilingCell>& cells, const AxisNames& names) {
  std::vector<KernelGroup> groups;
  std::map<Strings, size_t> positions;
  for (const auto& compiling : cells) {
    const auto key = group_key(compiling, names);
    if (!key) continue;
    const auto [position, is_new] = positions.try_emplace(*key, groups.size());
    if (is_new) groups.emplace_back();
    groups[position->second].push_back(compiling.cell);
  }
  std::erase_if(groups, [](const KernelGroup& group) { return group.size() < 2; });
  return groups;
}

}  // namespace wheelmill::check
