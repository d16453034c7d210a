// What a job keeps for its actions: their files, their saved state, node, and the way to the forge.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "forge/server/access.hpp"
#include "run/job/job_session.hpp"
#include "run/log/job_log.hpp"
#include "workflow/model/action.hpp"

namespace wheelmill::run {

struct Definition {
  workflow::Action action;
  std::string directory;  // In the job.
  Home home;
};

// What the stages of one step share.
struct Instance {
  StringMap saved;
  bool had_pre_step = false;
  bool has_post_step = false;
};

// Safe to use from several threads. What it returns lives as long as it does.
class JobActions {
 public:
  JobActions(Shared& shared, JobSession& session, JobLog& log, std::string cache_mode)
      : shared_(shared), session_(session), log_(log), cache_mode_(std::move(cache_mode)) {}

  // Brings the action into the job if it is not there. A local one is read anew, as steps may change it.
  Result<const Definition*> find(const workflow::Uses& uses, const Home& user, const std::stop_token& stop);
  // `path` names a step among all of the job's.
  std::shared_ptr<Instance> instance(const std::string& path);

  // The machine's node, whatever steps have put on the PATH.
  Result<std::string> node(int version);
  // Before any step. `may_write` is what the job's `permissions` say of `contents`.
  Result<> open_forge(bool may_write);
  const forge::Access& forge() const { return *forge_; }
  // What only a JavaScript action gets.
  const StringMap& forge_variables();
  const std::string& cache_mode() const { return cache_mode_; }

 private:
  Result<std::string> run(const Strings& arguments, const std::string& directory);
  Result<std::string> unpack(const Home& home, const std::stop_token& stop);
  Result<Definition> read(const std::string& directory, const std::string& name, const Home& home);

  Shared& shared_;
  JobSession& session_;
  JobLog& log_;
  std::string cache_mode_;

  std::mutex mutex_;
  StringMap unpacked_;
  std::vector<std::unique_ptr<Definition>> definitions_;
  std::map<std::string, const Definition*> fetched_;
  std::map<std::string, std::shared_ptr<Instance>> instances_;
  Strings node_;  // Its version and its path.
  std::unique_ptr<forge::Access> forge_;
  bool token_masked_ = false;
};

}  // namespace wheelmill::run
