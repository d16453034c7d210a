// The repository that a workflow or action came from. Its `$/path` references and its local workflow calls
// are resolved in that repository, which may not be the one that is being built.
#pragma once

#include <string>

#include "workflow/model/model.hpp"

namespace wheelmill::run {

struct OriginRepository {
  std::string repository;  // Empty for the repository that is being built.
  std::string ref;
};

inline OriginRepository origin_repository_of(const workflow::Uses& uses, const OriginRepository& caller) {
  return uses.kind == workflow::UsesKind::repository ? OriginRepository{uses.repository, uses.ref} : caller;
}

}  // namespace wheelmill::run
