// The step in which a built-in action runs. The `run` library implements it.
#pragma once

#include <stop_token>
#include <string>

#include "agent/protocol/client.hpp"
#include "store/caches.hpp"
#include "store/runs/artifacts.hpp"

namespace wheelmill::store {
class Publisher;
}

namespace wheelmill::forge {
class Remotes;
struct ForgeServer;
}  // namespace wheelmill::forge

namespace wheelmill::actions {

class ActionArchives;
class Repositories;

// What the jobs of a run share.
struct Services {
  store::Artifacts& artifacts;
  store::Caches& caches;
  Repositories& repositories;
  ActionArchives& action_archives;
  store::Publisher& publisher;
  forge::Remotes& remotes;
  std::string scratch;  // A directory on the engine's machine, beside the artifacts.
  bool offline = false;
};

struct Output {
  int status = 0;
  std::string text;
};

class Step {
 public:
  virtual ~Step() = default;

  // The action's.
  virtual std::string_view name() const = 0;
  // Trimmed, and the default when the workflow gives none.
  virtual std::string input(std::string_view name) const = 0;
  // The N of `@vN`. A commit or a branch counts as the newest.
  virtual int major_version() const = 0;
  // As a program in this step would see it.
  virtual std::string variable(std::string_view name) const = 0;

  // The job's `cache-mode`; empty when it has none.
  virtual std::string cache_mode() const = 0;

  virtual const Services& services() const = 0;
  virtual const forge::ForgeServer& hub() const = 0;
  virtual agent::Client& job() = 0;
  virtual const agent::JobPlace& place() const = 0;
  virtual std::stop_token stop() const = 0;
  // Runs a program in the job and keeps its output from the log. The directory is by default the workspace.
  virtual Result<Output> capture(const Strings& arguments, const std::string& directory) = 0;

  // Runs a program as a `run` step would, in the workspace, and gives its status; nothing when `seconds` ran
  // out.
  virtual Result<std::optional<int>> execute(const Strings& arguments, double seconds) = 0;

  // All that is reported is masked anyway. This is for text that is about to be changed past recognition.
  virtual std::string mask(std::string_view text) const = 0;
  virtual void log(std::string_view line) = 0;
  virtual void warn(std::string_view message) = 0;
  // Tells the user after a few seconds what the job waits for, unless the returned thread is destroyed first.
  [[nodiscard]] virtual std::jthread waiting_for(std::string what) = 0;
  // For the run's summary, where each text stands once.
  virtual void note(std::string_view text) = 0;
  virtual void announce(const store::Artifact& artifact) = 0;
  virtual void annotate(store::Annotation annotation) = 0;
  virtual void report_tests(store::TestsReported tests) = 0;
  virtual void add_summary(std::string_view markdown) = 0;
  virtual void set_output(const std::string& name, const std::string& value) = 0;
  virtual void export_variable(const std::string& name, const std::string& value) = 0;
  virtual void add_path(const std::string& directory) = 0;
  // What the action's post step will find.
  virtual StringMap& saved_state() = 0;

  Result<std::string> required(std::string_view name) const;
  // An input that must be true or false.
  Result<bool> flag(std::string_view name) const;
  // Like `capture`, but a failure is an error that holds the output.
  Result<std::string> run(const Strings& arguments, const std::string& directory = {});
  // Takes a lock that all jobs on the machine respect. `holder` says who else may have it.
  Result<agent::Channel> lock(const std::string& path, std::string holder);
  std::string home() const;
  // A path as the workflow wrote it, made absolute.
  std::string resolve(std::string_view written) const;
  // The files in the job that match base/glob.hpp's patterns.
  Result<Strings> find_files(const std::string& patterns, bool hidden = true);
};

}  // namespace wheelmill::actions
