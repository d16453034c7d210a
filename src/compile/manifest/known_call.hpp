// Lets a repeated call find its manifests without asking the compiler driver for a plan.
//
// Making a plan starts a dozen programs, which is half the cost of a cache hit. So each machine remembers,
// for the exact words, directory and environment of a call, the little of its plan that a cache hit needs.
// That stays valid while the tools and the directories in which the drivers look for them are unchanged.
//
// Only digests and paths are stored, because the words and the environment may hold secrets.
#pragma once

#include <optional>
#include <string>

#include "compile/key/toolchain.hpp"
#include "compile/plan/plan.hpp"

namespace wheelmill::compile {

struct KnownCall {
  Plan plan;  // It has only what is needed to reuse an object.
  std::string manifest_list_key;
};

class KnownCalls {
 public:
  // `directory` belongs to this machine. If it is empty, nothing is remembered.
  KnownCalls(const std::string& directory, const Command& compiler, const Call& call);

  // `begun` is the result of `start_plan`.
  std::optional<KnownCall> recall(Plan begun) const;
  void remember(const Plan& plan, const Toolchain& toolchain, const std::string& manifest_list_key) const;

 private:
  std::string key_;
  std::string path_;
  int64_t started_ns_;
};

}  // namespace wheelmill::compile
