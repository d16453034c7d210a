// The state that all jobs of one run share: the event stream, the queues and the options.
//
// The threads of all jobs use it at the same time, so each part is either constant or protected by a mutex.
#pragma once

#include <map>
#include <mutex>
#include <set>

#include "run/job/job_remote_cache.hpp"
#include "run/log/masker.hpp"
#include "run/run.hpp"
#include "run/schedule/cell_admission.hpp"
#include "run/schedule/concurrency.hpp"
#include "run/schedule/slots.hpp"

namespace wheelmill::run {

// Serialises the events of many threads, so that the sink needs no lock of its own.
class Events {
 public:
  explicit Events(const store::EventSink& sink) : sink_(sink) {}

  void emit(const store::Event& event);
  // Assigns the cell its number, emits the event, and returns the number.
  store::JobNumber queue(store::JobQueued cell);
  // Returns the numbers, in ascending order, of the queued cells whose keys start with one of the prefixes.
  std::vector<store::JobNumber> cells_under(const Strings& key_prefixes);
  // Adds a note to the run's summary. A repeated text is dropped.
  void note(const std::string& text);

 private:
  const store::EventSink& sink_;
  std::mutex mutex_;
  store::JobNumber queued_ = 0;
  std::multimap<std::string, store::JobNumber> numbers_;  // Indexed by the cell's key.
  std::set<std::string> noted_;
};

// One workflow that is running: either the top-level workflow, or one call of a reusable workflow.
struct Invocation {
  const workflow::Workflow& workflow;
  expr::Scope scope;  // Has the `github`, `inputs` and `vars` contexts.
  json::Value secrets;
  OriginRepository origin;

  // The remaining fields come from the calling workflows.
  std::string id_prefix;
  std::string name_prefix;
  std::string key_prefix;
  // A job before the call really ran in this run, so no cell of the call can be kept from an earlier run.
  bool after_new_work = false;
  int depth = 1;
  Strings groups;  // The concurrency groups that this workflow and its callers hold.
  workflow::Template permissions;
  std::string cache_mode;
  std::vector<store::JobNumber> needs;  // As in JobQueued.
  json::Value matrix;
};

struct Shared {
  const Options& options;
  const actions::Services& services;
  Callees& callees;
  std::stop_token interrupt;  // Fires when the user cancels the run.
  std::stop_token abort;
  Masker masker;  // Masks the secrets that the user gave. Each job adds its own secrets to a copy.
  Events events;
  Queues queues;
  CellAdmission admission;
  const KeptCells& kept;
  std::function<bool(const Pause&)> on_failure;
  SessionFactory make_session;
  RemoteAccess remote;
  std::mutex cells_mutex;
  std::vector<plan::Cell> cells;           // The cells of all jobs so far, before `--matrix` filters them.
  std::set<std::string> skipped_matrices;  // The ids of skipped jobs, whose cells are missing from `cells`.
  // `cells_mutex` protects the next two as well.
  plan::JobResults results;
  std::map<std::string, size_t> left_out;  // How many cells the selection left out, for each reason.
  plan::JobIds only_jobs;                  // As in Request.

  store::JobNumber queue(const Invocation& invocation, const workflow::Job& job, const plan::Cell& cell);
  // Returns the cells that the job needs (see JobQueued::needs). Those cells must have ended.
  std::vector<store::JobNumber> needs_of(const Invocation& invocation, const workflow::Job& job);
};

// As in JobQueued.
std::string key_of(const Invocation& invocation, const workflow::Job& job, const plan::Cell& cell);

// Joins the group that `concurrency` names, and adds the group to `held`. Then waits until this member is
// first in the group, or until `cancel` fires. A later member of the group may fire `cancel`. Returns null if
// `concurrency` names no group.
Result<std::unique_ptr<Membership>> join_concurrency_group(Shared& shared,
                                                           const workflow::Template& concurrency,
                                                           const expr::Scope& scope, Strings& held,
                                                           const std::stop_source& cancel);

// Returns the job's `cache-mode`, or else that of its workflow, or else that of the calling workflow.
std::string cache_mode_of(const Invocation& invocation, const workflow::Job& job);

// Formats the error as "file:line:column: message", with its help on the next line.
std::string error_as_text(const Error& error);

}  // namespace wheelmill::run
