// One job's way to the forge: a tunnel from the job's loopback, and the token that opens it.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "agent/protocol/client.hpp"
#include "forge/server/forge_server.hpp"
#include "forge/server/service_redirects.hpp"
#include "store/caches.hpp"
#include "store/runs/artifacts.hpp"

namespace wheelmill::forge {

// What the job may reach.
struct Grant {
  store::Artifacts& artifacts;
  store::Caches& caches;
  std::string scratch;     // A directory on the same file system as the artifacts.
  std::string cache_mode;  // Empty when the job has none.
  std::function<void(const store::Artifact&)> on_artifact;  // Called on a thread of the forge.
};

class Access {
 public:
  // `job` must outlive the result. `directory` is a place in the job for the settings of its programs.
  static Result<std::unique_ptr<Access>> open(agent::Client& job, const std::string& directory, Grant grant,
                                              Publishing publishing);
  // Breaks off the requests under way, and drops unfinished uploads.
  ~Access();

  // What GitHub's runner gives a JavaScript action: ACTIONS_RUNTIME_TOKEN, ACTIONS_RESULTS_URL and so on.
  const StringMap& variables() const { return variables_; }
  const std::string& token() const { return token_; }
  const ServiceRedirects& steering() const { return steering_; }
  // The built-in actions ask it directly.
  const ForgeServer& hub() const;

 private:
  struct Server;
  Access();

  std::string token_;
  StringMap variables_;
  ServiceRedirects steering_;
  std::unique_ptr<Server> server_;
};

}  // namespace wheelmill::forge
