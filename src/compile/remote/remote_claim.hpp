// A launcher's side of one key in the remote store: it downloads the key's bundle, or claims the key.
//
// A launcher claims a key only while it holds a CPU. So each machine claims only what it can start at once,
// and a faster machine gets more of the work. A launcher that finds another machine's claim releases its CPU
// to the next file, and collects the result later.
#pragma once

#include <thread>

#include "compile/launcher/context.hpp"
#include "compile/remote/bundle.hpp"
#include "compile/remote/messages.hpp"

namespace wheelmill::compile {

class RemoteClaim {
 public:
  // The references must outlive this object. `before_waiting` may free memory.
  RemoteClaim(const LaunchContext& context, CpuSlot& slot, FetchBundle request,
              std::function<void()> before_waiting = {});
  RemoteClaim(const RemoteClaim&) = delete;
  RemoteClaim& operator=(const RemoteClaim&) = delete;
  // Releases a claim that has no result.
  ~RemoteClaim();

  // The key may be changed until it has been claimed.
  FetchBundle& request() { return request_; }
  const FetchBundle& request() const { return request_; }
  bool is_held() const { return renewals_.joinable(); }

  // Fetches the key's bundle into the local cache, and waits while another machine makes it. Returns false if
  // this machine must compile.
  bool import_or_claim();
  // Uploads these values of the local cache as the key's bundle, if the store may be written.
  void upload(const std::vector<StorageAddress>& addresses);
  // Hides the bundle that was fetched, because it is wrong.
  void discard() const;

 private:
  HelperReply fetch();
  void wait(uint64_t milliseconds);

  const LaunchContext& context_;
  CpuSlot& slot_;
  FetchBundle request_;
  std::function<void()> before_waiting_;
  bool may_upload_ = false;
  std::jthread renewals_;  // Runs while this launcher holds a claim.
};

}  // namespace wheelmill::compile
