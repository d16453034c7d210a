// Holds what one job needs in order to run actions: their files, their saved state, Node.js, and access to
// the forge (the local replacement for GitHub's services).
//
// Each item is prepared once for each job, because several steps and their pre and post stages share it.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "forge/server/access.hpp"
#include "run/job/job_session.hpp"
#include "run/log/job_log.hpp"
#include "workflow/model/action.hpp"

namespace wheelmill::run {

struct ActionDefinition {
  workflow::Action action;
  std::string directory;  // The action's directory inside the job.
  OriginRepository origin;
};

// The state that the pre, main and post stages of one step share.
struct ActionInstance {
  StringMap saved;
  bool had_pre_step = false;
  bool has_post_step = false;
};

// Safe to use from several threads. Returned pointers and references stay valid as long as this object lives.
class JobActions {
 public:
  JobActions(Shared& shared, JobSession& session, JobLog& log, std::string cache_mode)
      : shared_(shared), session_(session), log_(log), cache_mode_(std::move(cache_mode)) {}

  // Loads an action, and first copies it into the job if necessary. A local action is read again each time,
  // because steps may change it. `caller` is the repository of the workflow or action that has the `uses`.
  Result<const ActionDefinition*> find(const workflow::Uses& uses, const OriginRepository& caller,
                                       const std::stop_token& stop);
  // `path` identifies the step within the job, including steps of composite actions.
  std::shared_ptr<ActionInstance> instance(const std::string& path);

  // Returns the path of the machine's `node`. Changes that steps make to PATH do not affect it.
  Result<std::string> node(int version);
  // Call this before the first step. `may_write` says whether the job has the `contents: write` permission.
  Result<> open_forge(bool may_write);
  const forge::Access& forge() const { return *forge_; }
  // The environment variables that actions get and `run` steps do not, such as ACTIONS_RUNTIME_TOKEN.
  const StringMap& forge_variables();
  const std::string& cache_mode() const { return cache_mode_; }

 private:
  Result<std::string> run(const Strings& arguments, const std::string& directory);
  Result<std::string> unpack(const OriginRepository& origin, const std::stop_token& stop);
  Result<ActionDefinition> read(const std::string& directory, const std::string& name,
                                const OriginRepository& origin);

  Shared& shared_;
  JobSession& session_;
  JobLog& log_;
  std::string cache_mode_;

  std::mutex mutex_;
  StringMap unpacked_;
  std::vector<std::unique_ptr<ActionDefinition>> definitions_;
  std::map<std::string, const ActionDefinition*> fetched_;
  std::map<std::string, std::shared_ptr<ActionInstance>> instances_;
  Strings node_;  // The version and the path of `node`.
  std::unique_ptr<forge::Access> forge_;
  bool token_masked_ = false;
};

}  // namespace wheelmill::run
