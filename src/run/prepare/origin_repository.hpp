// Which repository a workflow or action came from, which is where its `$/path` and its local calls lead.
#pragma once

#include <string>

#include "workflow/model/model.hpp"

namespace wheelmill::run {

struct Home {
  std::string repository;  // Empty for the run's own source.
  std::string ref;
};

inline Home home_of(const workflow::Uses& uses, const Home& user) {
  return uses.kind == workflow::UsesKind::repository ? Home{uses.repository, uses.ref} : user;
}

}  // namespace wheelmill::run
