// Takes a file from the remote store, or else claims the file and uploads it after the compile.
//
// A launcher claims a file only while it holds a CPU. So each machine claims only what it can start at once,
// and a faster machine gets more of the files. A launcher that finds another machine's claim releases its CPU
// to the next file, and collects the result later.
#pragma once

#include <optional>
#include <string>
#include <thread>

#include "compile/launcher/lookup.hpp"
#include "compile/remote/bundle.hpp"
#include "compile/remote/messages.hpp"

namespace wheelmill::compile {

class RemoteLookup {
 public:
  // The references must outlive this object. `source` is the file's path in its project.
  RemoteLookup(const LaunchContext& context, const Plan& plan, Lookup& lookup, CpuSlot& slot,
               std::string source, bool is_for_gpu);
  RemoteLookup(const RemoteLookup&) = delete;
  RemoteLookup& operator=(const RemoteLookup&) = delete;
  // Releases a claim that has no result.
  ~RemoteLookup();

  // Waits while another machine compiles the file. On a miss, the local cache may have gained device phases.
  std::optional<FoundEntry> find_or_claim();

  // Uploads the entry at `place`, unless its compile was too cheap. Cells that have this file's remote key
  // but cannot use its object get the values at `device_code` with it.
  void upload(const EntryPlace& place, uint64_t milliseconds, const std::vector<StorageAddress>& device_code);
  // Hides the bundle that `find_or_claim` found, because its object is wrong.
  void discard();

 private:
  // Fetches the bundle of `request_.key` into the local cache. Returns false if this machine must compile.
  bool import_or_claim();
  bool needs_device_code(const EntryPlace& place) const;
  HelperReply fetch();
  void wait(uint64_t milliseconds);

  const LaunchContext& context_;
  const Plan& plan_;
  Lookup& lookup_;
  CpuSlot& slot_;
  FetchBundle request_;
  bool is_for_any_python_ = false;  // Cells of other Pythons ask for `request_.key` too.
  bool may_upload_ = false;
  std::jthread renewals_;  // Runs while this launcher holds a claim.
};

}  // namespace wheelmill::compile
