// The compile cache of a build that runs outside a workflow: under `exec`, or after `cache serve`.
#pragma once

#include <memory>
#include <vector>

#include "app/builds/build_workers.hpp"
#include "app/prepare/compile_flags.hpp"
#include "compile/settings.hpp"
#include "compile/summary.hpp"
#include "remote/helper_server.hpp"
#include "remote/remote_cache.hpp"

namespace wheelmill::app {

struct BuildArguments {
  CompileFlags compile_flags;
  remote::Choice remote;
  Strings compile_on;
};

struct BuildResult {
  std::vector<compile::Record> records;
  Strings remote_summary;  // Empty without a remote store.
  BuildWorkers::Ending workers;

  std::string summary() const { return compile::describe_compiles(records, remote_summary, workers.summary); }
};

class BuildCache {
 public:
  // `directory` gets the log and the helper's socket, so only the user may have access to it. This starts
  // threads, so block signals first. `warn` may be called from any thread.
  static Result<BuildCache> open(const BuildArguments& arguments, const std::string& directory,
                                 const std::function<void(const std::string&)>& warn);

  const compile::Settings& settings() const { return settings_; }
  // The environment variables that turn on the cache. LD_PRELOAD keeps the libraries that it has now.
  StringMap variables() const;
  // This process's environment with those variables, and without the store's credentials.
  StringMap build_environment() const;

  store::WorkerLoad worker_load() const { return workers_ ? workers_->load() : store::WorkerLoad{}; }

  // Gives the workers back. Then waits for the uploads, unless `stop` fires.
  BuildResult finish(const std::stop_token& stop) const;

 private:
  Result<> connect(const remote::Choice& flags, const remote::Choice& configured,
                   const std::string& directory, const std::function<void(const std::string&)>& warn);

  compile::Settings settings_;
  Strings credential_variables_;
  remote::RemoteCache remote_;
  std::unique_ptr<remote::HelperServer> server_;
  std::unique_ptr<BuildWorkers> workers_;
};

}  // namespace wheelmill::app
