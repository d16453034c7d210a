// Lists every scalar of a file that holds an expression, with what the expression can see.
#pragma once

#include <vector>

#include "check/outline.hpp"
#include "check/repository.hpp"
#include "check/types/types.hpp"

namespace wheelmill::check {

struct Site {
  const workflow::Template* scalar = nullptr;
  TypePointer contexts;
  size_t steps_done = 0;  // How many of the job's steps come before it.
};

std::vector<Site> find_sites(const Outline& outline, Repository& repository);

// Calls `visit` for a node and all below it.
template <class Visit>
void for_each_node(const expr::Node& node, const Visit& visit) {
  visit(node);
  for (const auto& operand : node.operands) for_each_node(operand, visit);
}

// The node as it is written.
inline std::string_view written(const workflow::Embedded& expression, const expr::Node& node) {
  return std::string_view(expression.source).substr(node.offset, node.length);
}

}  // namespace wheelmill::check
