#include "plan/unknowns.hpp"

#include <algorithm>

namespace wheelmill::plan {
namespace {

void add_awaited(const expr::Node& node, const Unknowns& unknowns, JobIds& ids) {
  const bool is_member = node.operation == expr::Operation::index &&
                         node.operands[0].operation == expr::Operation::context &&
                         node.operands[1].value.is(json::Kind::string);
  if (!is_member && node.operation != expr::Operation::context) {
    for (const auto& operand : node.operands) add_awaited(operand, unknowns, ids);
    return;
  }
  const auto& context = is_member ? node.operands[0].name : node.name;
  if (context != "needs" && context != "inputs") return;
  for (const auto& [name, jobs] : context == "needs" ? unknowns.needs : unknowns.inputs) {
    if (!is_member || equal_ignoring_case(name, node.operands[1].value.string()))
      ids.insert(jobs.begin(), jobs.end());
  }
}

void add_awaited(const workflow::Template& source, const Unknowns& unknowns, JobIds& ids) {
  for (const auto& expression : source.expressions) add_awaited(expression.tree, unknowns, ids);
  for (const auto& item : source.items) add_awaited(item, unknowns, ids);
  for (const auto& entry : source.entries) {
    add_awaited(entry.key, unknowns, ids);
    add_awaited(entry.value, unknowns, ids);
  }
}

}  // namespace

JobIds Unknowns::awaited_by(const workflow::Template& source) const {
  JobIds ids;
  add_awaited(source, *this, ids);
  return ids;
}

bool includes_job(const JobIds& ids, std::string_view id) {
  return std::ranges::any_of(ids, [&](const auto& one) { return id == one || id.starts_with(one + "/"); });
}

bool includes_callee_of(const JobIds& ids, const std::string& id) {
  return std::ranges::any_of(ids, [&](const auto& one) { return one.starts_with(id + "/"); });
}

}  // namespace wheelmill::plan
