// The entry point of the `remote` library: answers the launchers' requests with the help of a remote store.
//
// The helper holds the store's credentials and enforces the policy, so a job gets neither. It touches no file
// of a job, and so it can serve jobs on other machines through their tunnels.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>

#include "remote/claim_watch.hpp"
#include "remote/costly_sources.hpp"
#include "remote/policy.hpp"
#include "remote/uploads.hpp"
#include "remote/usage.hpp"

namespace wheelmill::remote {

// Several threads may use one Helper at once.
class Helper {
 public:
  // `warn` is called at most once, from any thread.
  Helper(std::unique_ptr<Store> store, std::string url, Policy policy,
         std::function<void(const std::string&)> warn);
  ~Helper() { store_.abort(); }

  // Takes and returns the bytes of compile/remote/messages.hpp. `cache_mode` is that of the asking job.
  std::string answer(std::string_view request, std::string_view cache_mode = {});
  compile::HelperReply fetch(const compile::FetchBundle& request, Rights rights);
  void upload(compile::UploadBundle request, Rights rights);

  // Releases all claims, and waits for the uploads unless `stop` fires. Call it once, after the last compile.
  Usage finish(const std::stop_token& stop);

  const std::string& url() const { return url_; }
  const Policy& policy() const { return policy_; }

 private:
  compile::HelperReply watch(const compile::FetchBundle& request, Rights rights);
  void end_upload(const std::string& key, std::optional<uint64_t> bytes);

  std::string url_;
  Policy policy_;
  std::mutex mutex_;
  Usage usage_;
  std::multimap<std::string, std::unique_ptr<ClaimWatch>> waiting_;  // By key.

  Names names_;
  GuardedStore store_;
  OwnClaims claims_{store_, names_};
  PollBudget budget_{store_.pace().poll_spacing};
  Peers peers_{store_, names_, budget_};
  Coordination coordination_{store_, names_, claims_, peers_, budget_};
  CostlySources costly_sources_{store_, names_};
  Uploads uploads_;
  std::jthread list_writer_;
};

}  // namespace wheelmill::remote
