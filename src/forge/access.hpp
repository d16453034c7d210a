// One job's way to the forge: a tunnel from the job's loopback, and the token that opens it.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "agent/client.hpp"
#include "store/artifacts.hpp"
#include "store/caches.hpp"

namespace wheelmill::forge {

// What the job may reach.
struct Grant {
  store::Artifacts& artifacts;
  store::Caches& caches;
  std::string scratch;     // A folder on the same file system as the artifacts.
  std::string cache_mode;  // Empty when the job has none.
  std::function<void(const store::Artifact&)> on_artifact;  // Called on a thread of the forge.
};

class Access {
 public:
  // `job` must outlive the result.
  static Result<std::unique_ptr<Access>> open(agent::Client& job, Grant grant);
  // Breaks off the requests under way, and drops unfinished uploads.
  ~Access();

  // What GitHub's runner gives a JavaScript action: ACTIONS_RUNTIME_TOKEN, ACTIONS_RESULTS_URL and so on.
  const StringMap& variables() const { return variables_; }
  const std::string& token() const { return token_; }

 private:
  struct Server;
  Access();

  std::string token_;
  StringMap variables_;
  std::unique_ptr<Server> server_;
};

// The further variables that an action with this environment needs, if it has a proxy: Azure's client, which
// does the uploads, would send even those for the loopback there.
StringMap proxy_exemption(const StringMap& environment);

}  // namespace wheelmill::forge
