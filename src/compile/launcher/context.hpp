// What a launcher works with besides the compiler call: its settings, its Storage and its Executor.
//
// Only `launcher_main` chooses the implementations. The rest of the launcher sees the interfaces, so a test
// can give it a Storage that fails.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "compile/executor/executor.hpp"
#include "compile/settings.hpp"
#include "compile/storage/scoped_storage.hpp"

namespace wheelmill::compile {

struct LaunchContext {
  const Settings& settings;
  Storage& storage;
  Executor& executor;
  // The same object as `storage`. It is null if there is no helper, and so no remote store.
  ScopedStorage* scoped_storage = nullptr;

  // The directory that caches the plans of this machine's calls. It is empty if there is no ledger.
  std::string known_calls() const;

  // Claims a key. If another launcher has claimed it, calls `before_waiting`, releases the slot and waits.
  // Returns null if the storage fails. The caller then continues, and at worst repeats another launcher's
  // work.
  std::unique_ptr<KeyClaim> claim_key(const std::string& key, CpuSlot& slot,
                                      const std::function<void()>& before_waiting = {}) const;
};

}  // namespace wheelmill::compile
