// Takes a file from the remote store, or else claims the file and uploads it after the compile.
#pragma once

#include <optional>
#include <string>

#include "compile/launcher/lookup.hpp"
#include "compile/remote/remote_claim.hpp"

namespace wheelmill::compile {

class RemoteLookup {
 public:
  // The references must outlive this object. `source` is the file's path in its project.
  RemoteLookup(const LaunchContext& context, const Plan& plan, Lookup& lookup, CpuSlot& slot,
               std::string source, bool is_for_gpu);

  // Waits while another machine compiles the file. On a miss, the local cache may have gained device phases.
  std::optional<FoundEntry> find_or_claim();

  // Uploads the entry at `place`, unless its compile was too cheap. Cells that have this file's remote key
  // but cannot use its object get the values at `device_code` with it.
  void upload(const EntryPlace& place, uint64_t milliseconds, const std::vector<StorageAddress>& device_code);
  // Hides the bundle that `find_or_claim` found, because its object is wrong.
  void discard() const { claim_.discard(); }

 private:
  bool needs_device_code(const EntryPlace& place) const;

  const Plan& plan_;
  Lookup& lookup_;
  RemoteClaim claim_;
  bool is_for_any_python_ = false;  // Cells of other Pythons ask for the claim's key too.
};

}  // namespace wheelmill::compile
