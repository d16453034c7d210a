// Connects one job to the forge, the local replacement for GitHub's and PyPI's services. Each job gets its
// own tunnel from its loopback and its own token, so other jobs and users cannot act in its name.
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

// The stores that the job may use.
struct Grant {
  store::Artifacts& artifacts;
  store::Caches& caches;
  std::string scratch;     // A directory on the same file system as the artifacts.
  std::string cache_mode;  // The job's `cache-mode`. Empty if it sets none.
  std::function<void(const store::Artifact&)> on_artifact;  // Called on a forge thread.
};

class Access {
 public:
  // `job` must outlive the result. `directory` is a directory in the job for the settings of gh and twine.
  static Result<std::unique_ptr<Access>> open(agent::Client& job, const std::string& directory, Grant grant,
                                              Publishing publishing);
  // Aborts running requests and discards unfinished uploads.
  ~Access();

  // The environment variables that GitHub's runner gives a JavaScript action, such as ACTIONS_RUNTIME_TOKEN
  // and ACTIONS_RESULTS_URL.
  const StringMap& variables() const { return variables_; }
  const std::string& token() const { return token_; }
  const ServiceRedirects& redirects() const { return redirects_; }
  // Built-in actions call the server directly, without HTTP.
  const ForgeServer& forge_server() const;

 private:
  struct Server;
  Access();

  std::string token_;
  StringMap variables_;
  ServiceRedirects redirects_;
  std::unique_ptr<Server> server_;
};

}  // namespace wheelmill::forge
