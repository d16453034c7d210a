#include "app/preflight/repository_guard.hpp"

#include "base/files.hpp"
#include "check/types/known.hpp"

namespace wheelmill::app {
namespace {

std::string repository_named_in(const expr::Node& node, const std::string& current) {
  if (node.operation == expr::Operation::logical_and || node.operation == expr::Operation::logical_or) {
    for (const auto& operand : node.operands) {
      if (auto found = repository_named_in(operand, current); !found.empty()) return found;
    }
  }
  if (node.operation != expr::Operation::equal) return {};
  for (const size_t side : {0, 1}) {
    const auto path = join(check::path_of(node.operands[side]), ".");
    auto wanted = node.operands[1 - side].value.string();
    if (wanted.empty() || (path != "github.repository" && path != "github.repository_owner")) continue;
    if (path == "github.repository_owner") wanted += "/" + file_name(current);
    if (!equal_ignoring_case(wanted, current)) return wanted;
  }
  return {};
}

}  // namespace

std::string repository_wanted_by_jobs(const Preparation& prepared) {
  for (const auto& planned : prepared.plan.jobs) {
    if (planned.outlook != plan::Outlook::skipped) continue;
    for (const auto& expression : planned.job->condition.expressions) {
      if (auto found = repository_named_in(expression.tree, prepared.source.repository); !found.empty())
        return found;
    }
  }
  return {};
}

}  // namespace wheelmill::app
