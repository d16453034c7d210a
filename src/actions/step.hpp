// The interface through which a built-in action reads its inputs, works in the job and reports results.
//
// Actions run in the engine, and the job may be on another machine. So an action must reach the job's files
// and programs through this interface, never directly. run/step/builtin_step.cpp implements it.
#pragma once

#include <stop_token>
#include <string>

#include "agent/protocol/client.hpp"
#include "store/caches.hpp"
#include "store/runs/artifacts.hpp"
#include "workflow/action_version.hpp"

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

// The stores and services that all jobs of a run share.
struct Services {
  store::Artifacts& artifacts;
  store::Caches& caches;
  Repositories& repositories;
  ActionArchives& action_archives;
  store::Publisher& publisher;
  forge::Remotes& remotes;
  std::string scratch;  // A temporary directory on the engine's machine, on the artifacts' file system.
  bool offline = false;
};

struct Output {
  int status = 0;
  std::string text;
};

class Step {
 public:
  virtual ~Step() = default;

  // The name of the action.
  virtual std::string_view name() const = 0;
  // Returns the input without surrounding whitespace, or its default if the workflow does not set it.
  virtual std::string input(std::string_view name) const = 0;
  // The release that the step names. A branch or an unknown commit counts as the newest one.
  virtual workflow::ActionVersion version() const = 0;
  // Returns an environment variable as a program in this step would see it.
  virtual std::string variable(std::string_view name) const = 0;

  // Returns the job's `cache-mode`, or an empty string if it has none.
  virtual std::string cache_mode() const = 0;

  virtual const Services& services() const = 0;
  virtual const forge::ForgeServer& forge_server() const = 0;
  virtual agent::Client& job() = 0;
  virtual const agent::JobPlace& place() const = 0;
  virtual std::stop_token stop() const = 0;
  // Runs a program in the job and returns its output instead of logging it. An empty `directory` means the
  // workspace.
  virtual Result<Output> capture(const Strings& arguments, const std::string& directory) = 0;

  // Runs a program in the workspace as a `run` step would, and returns its exit status. Returns nothing if
  // the program ran longer than `seconds`.
  virtual Result<std::optional<int>> execute(const agent::Execute& request, double seconds) = 0;

  // Everything that an action reports is masked automatically. Call this only before escaping or otherwise
  // changing a text, because a changed secret may no longer be recognised.
  virtual std::string mask(std::string_view text) const = 0;
  virtual void log(std::string_view line) = 0;
  virtual void warn(std::string_view message) = 0;
  // After a few seconds, tells the user what the job is waiting for, unless the returned thread is destroyed
  // first.
  [[nodiscard]] virtual std::jthread waiting_for(std::string what) = 0;
  // Adds a note to the run's summary. A repeated text is dropped.
  virtual void note(std::string_view text) = 0;
  virtual void announce(const store::Artifact& artifact) = 0;
  virtual void annotate(store::Annotation annotation) = 0;
  virtual void report_tests(store::TestsReported tests) = 0;
  virtual void add_summary(std::string_view markdown) = 0;
  virtual void set_output(const std::string& name, const std::string& value) = 0;
  virtual void export_variable(const std::string& name, const std::string& value) = 0;
  virtual void add_path(const std::string& directory) = 0;
  // The values that the main stage passes to the post stage.
  virtual StringMap& saved_state() = 0;

  bool is_before(workflow::ActionVersion release) const { return version() < release; }
  Result<std::string> required(std::string_view name) const;
  // Returns a boolean input. An empty input is false, and any text other than true or false is an error.
  Result<bool> flag(std::string_view name) const;
  // Like `capture`, but an exit status other than 0 is an error that includes the output.
  Result<std::string> run(const Strings& arguments, const std::string& directory = {});
  // Takes a lock that all jobs on the machine share, until the result is destroyed. `holder` describes who
  // else may hold the lock, for the message about the wait.
  Result<agent::Channel> lock(const std::string& path, std::string holder);
  // Says in the log and in the run's summary that the action did nothing, and why.
  void did_nothing(std::string_view reason);
  std::string home() const;
  // Makes a path from the workflow absolute. It expands `~`, and resolves a relative path from the workspace.
  std::string resolve(std::string_view written) const;
  // Returns the job's files that match the patterns. base/glob.hpp describes the syntax.
  Result<Strings> find_files(const std::string& patterns, bool hidden = true);
};

}  // namespace wheelmill::actions
