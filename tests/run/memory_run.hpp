// Runs a workflow through the real scheduler, job and step code on in-memory sessions, and collects the
// results.
#pragma once

#include "actions/checkout/action_archives.hpp"
#include "forge/server/remotes.hpp"
#include "memory_session.hpp"
#include "run/run.hpp"
#include "store/releases/publisher.hpp"

namespace wheelmill::run {

struct MemoryRun {
  // Jobs go to a remote runner by default, because local jobs also wait for free space on the real disk.
  Options options{.runners = {.usual = {.backend = backend::Backend::ssh, .max_jobs = 8}, .arch = "X64"}};
  StringMap called_workflows;  // Their text, by file name in .github/workflows.
  MemoryMachines machines;

  // These maps are keyed by the cell's display name.
  StringMap results;  // "success", "failure", "cancelled" or "skipped".
  StringMap reasons;
  StringMap logs;   // What the cell's steps printed.
  Strings history;  // "start NAME" and "end NAME", in the order of the events.

  // `jobs` is the YAML under a workflow's `jobs` key. Returns the result of the whole run.
  std::string run(const std::string& jobs) {
    const auto loaded = workflow::load_workflow("test.yml", "on: push\njobs:" + jobs);
    if (!loaded.errors.empty()) throw std::runtime_error(render(loaded.errors.front()));
    expr::Scope scope;
    scope.contexts.set("github", json::Object{{"event_name", "push"}, {"event", json::Object{}}});
    scope.contexts.set("inputs", json::Object{});
    scope.contexts.set("vars", json::Object{});
    const auto plan = must(plan::make_plan(loaded.workflow, scope, options.selection));

    const auto scratch = must(TemporaryDirectory::create());
    const auto& root = scratch.path();
    options.job_spec.cache_directory = root + "/cache";
    options.groups_directory = root + "/groups";
    store::Snapshot snapshot({.repository = "owner/name"}, root + "/snapshot", "refs/heads/main");
    store::Artifacts artifacts(root + "/artifacts");
    store::Caches caches(root + "/caches", "owner/name", {"refs/heads/main"});
    actions::Repositories repositories(snapshot, {}, root, true);
    actions::ActionArchives archives(repositories, root + "/actions");
    store::Publisher publisher(root + "/releases", {});
    forge::Remotes remotes(snapshot, root);
    const actions::Services services{artifacts, caches,  repositories, archives,
                                     publisher, remotes, root,         true};

    StringMap files;
    for (const auto& [name, text] : called_workflows) files["/source/.github/workflows/" + name] = text;
    store::Definition definition;
    definition.restore(std::move(files));
    Replacements replacements;
    Callees callees("/source", definition, replacements);

    Request request{loaded.workflow, plan, scope, options, services, callees, {machines.ctrl_c.get_token()}};
    request.make_session = [this](const auto&, const auto&) {
      return std::make_unique<MemorySession>(machines);
    };
    const auto conclusion = must(run_workflow(request, [this](const store::Event& event) { record(event); }));
    EXPECT_EQ(machines.open_sessions(), 0);
    return std::string(name_of(conclusion));
  }

 private:
  void record(const store::Event& event) {
    if (const auto* queued = std::get_if<store::JobQueued>(&event)) {
      names_[queued->job] = queued->name;
    } else if (const auto* started = std::get_if<store::JobStarted>(&event)) {
      history.push_back("start " + names_.at(started->job));
    } else if (const auto* step = std::get_if<store::StepStarted>(&event)) {
      reached_steps_.insert(step->job);
    } else if (const auto* log = std::get_if<store::Log>(&event)) {
      if (reached_steps_.contains(log->job)) logs[names_.at(log->job)] += log->lines;
    } else if (const auto* finished = std::get_if<store::JobFinished>(&event)) {
      const auto& name = names_.at(finished->job);
      EXPECT_TRUE(results.emplace(name, name_of(finished->conclusion)).second) << name << " ended twice";
      reasons[name] = finished->reason;
      history.push_back("end " + name);
    }
  }

  std::map<store::JobNumber, std::string> names_;
  std::set<store::JobNumber> reached_steps_;
};

}  // namespace wheelmill::run
