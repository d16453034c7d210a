#include "check/types/references.hpp"

#include "check/types/sites.hpp"

namespace wheelmill::check {

std::vector<std::string_view> members_read(const expr::Node& tree, std::string_view context) {
  std::vector<std::string_view> names;
  for_each_node(tree, [&](const expr::Node& node) {
    if (node.operation != expr::Operation::index) return;
    const auto& target = node.operands[0];
    const auto& name = node.operands[1].value.string();
    if (target.operation == expr::Operation::context && target.name == context && !name.empty())
      names.emplace_back(name);
  });
  return names;
}

}  // namespace wheelmill::check
