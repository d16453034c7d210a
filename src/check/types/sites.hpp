// A Site is a scalar that contains expressions, together with the types of the contexts available there.
// Rules about expressions loop over one list of sites instead of each walking the whole workflow.
#pragma once

#include <vector>

#include "check/outline.hpp"
#include "check/repository.hpp"
#include "check/types/types.hpp"

namespace wheelmill::check {

struct Site {
  const workflow::Template* scalar = nullptr;
  TypePointer contexts;
  size_t steps_done = 0;  // The number of the job's steps that come before this scalar.
};

std::vector<Site> find_sites(const Outline& outline, Repository& repository);

// Calls `visit` for a node and all its descendants.
template <class Visit>
void for_each_node(const expr::Node& node, const Visit& visit) {
  visit(node);
  for (const auto& operand : node.operands) for_each_node(operand, visit);
}

// Returns the node's source text.
inline std::string_view written(const workflow::Embedded& expression, const expr::Node& node) {
  return std::string_view(expression.source).substr(node.offset, node.length);
}

}  // namespace wheelmill::check
