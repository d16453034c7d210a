// What all jobs of a run share.
#pragma once

#include <map>
#include <mutex>
#include <set>

#include "run/log/masker.hpp"
#include "run/run.hpp"
#include "run/schedule/cell_admission.hpp"
#include "run/schedule/concurrency.hpp"
#include "run/schedule/slots.hpp"

namespace wheelmill::run {

// Puts the events of many threads in one line.
class Events {
 public:
  explicit Events(const store::EventSink& sink) : sink_(sink) {}

  void emit(const store::Event& event);
  // Gives the cell its number.
  store::JobNumber queue(store::JobQueued cell);
  // The cells so far whose keys start with one of these, ascending.
  std::vector<store::JobNumber> cells_under(const Strings& key_prefixes);
  // Each text is noted once.
  void note(const std::string& text);

 private:
  const store::EventSink& sink_;
  std::mutex mutex_;
  store::JobNumber queued_ = 0;
  std::multimap<std::string, store::JobNumber> numbers_;  // By key.
  std::set<std::string> noted_;
};

// One workflow file being run: the first, or one call of a reusable one.
struct Invocation {
  const workflow::Workflow& workflow;
  expr::Scope scope;  // With `github`, `inputs` and `vars`.
  json::Value secrets;
  Home home;

  // What comes from its callers.
  std::string id_prefix;
  std::string name_prefix;
  std::string key_prefix;
  bool after_new_work = false;  // A job before the call ran in this run, so no cell in it can be kept.
  int depth = 1;
  Strings groups;  // The concurrency groups held.
  workflow::Template permissions;
  std::string cache_mode;
  std::vector<store::JobNumber> needs;  // As in JobQueued.
  json::Value matrix;
};

struct Shared {
  const Options& options;
  const actions::Services& services;
  Callees& callees;
  std::stop_token interrupt;  // The user's cancellation.
  std::stop_token abort;
  Masker masker;  // Of the secrets given. Each job extends a copy.
  Events events;
  Queues queues;
  CellAdmission room;
  const KeptCells& kept;
  std::function<bool(const Pause&)> on_failure;
  SessionFactory make_session;
  std::mutex cells_mutex;
  std::vector<plan::Cell> cells;           // Of all jobs so far, before `--matrix`.
  std::set<std::string> skipped_matrices;  // The ids of jobs whose cells are not among those.

  store::JobNumber queue(const Invocation& invocation, const workflow::Job& job, const plan::Cell& cell);
  // As in JobQueued. They must have ended.
  std::vector<store::JobNumber> needs_of(const Invocation& invocation, const workflow::Job& job);
};

// As in JobQueued.
std::string key_of(const Invocation& invocation, const workflow::Job& job, const plan::Cell& cell);

// Joins the group that `concurrency` names, adds it to `held`, and waits for its turn or for `cancel`, which
// a later member may request. Null when it names none.
Result<std::unique_ptr<Membership>> take_turn(Shared& shared, const workflow::Template& concurrency,
                                              const expr::Scope& scope, Strings& held,
                                              const std::stop_source& cancel);

// The job's own, else its workflow's, else its caller's.
std::string cache_mode_of(const Invocation& invocation, const workflow::Job& job);

// "file:line:column: message", and its help on the next line.
std::string one_message(const Error& error);

}  // namespace wheelmill::run
