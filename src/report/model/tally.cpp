#include "report/model/tally.hpp"

#include <algorithm>

namespace wheelmill::report {
namespace {

double seconds(uint64_t milliseconds) { return static_cast<double>(milliseconds) / 1000; }

void count(Compiles& compiles, const compile::Record& record) {
  if (record.outcome == compile::Outcome::compiled) ++compiles.compiled;
  if (record.outcome == compile::Outcome::uncached) ++compiles.uncached;
  if (record.outcome == compile::Outcome::reused) {
    ++compiles.reused;
    if (record.is_remote_hit) ++compiles.remote_hits;
    compiles.seconds_saved += seconds(record.compile_milliseconds) - seconds(record.milliseconds);
  }
}

void count(Cost& cost, const compile::Record& record) {
  ++cost.count;
  cost.seconds += seconds(record.milliseconds);
}

struct Adder {
  Tally& tally;

  void operator()(const store::RunStarted& event) const { tally.start = event; }
  void operator()(const store::RunFinished& event) const { tally.end = event; }
  void operator()(const store::Note& event) const {
    if (!event.passing) tally.notes.push_back(event.text);
    if (event.waiter && *event.waiter < tally.jobs.size()) tally.jobs[*event.waiter].wait = event.text;
  }
  void operator()(const store::JobQueued& event) const { tally.jobs.push_back({event}); }
  void operator()(const store::JobStarted& event) const {
    tally.jobs[event.job].started = std::chrono::steady_clock::now();
  }
  void operator()(const store::StepStarted& event) const {
    tally.jobs[event.job].steps.push_back(event.name);
    tally.jobs[event.job].step_started = std::chrono::steady_clock::now();
  }
  void operator()(const store::StepFinished& event) const {
    if (event.conclusion == store::Conclusion::failure)
      tally.jobs[event.job].failed_steps.push_back(event.name);
  }
  void operator()(const store::JobLoad& event) const { tally.jobs[event.job].load = event; }
  void operator()(const store::WorkerLoad& event) const { tally.worker_load = event; }
  void operator()(const store::WorkerUsed& event) const { tally.workers.push_back(event); }
  void operator()(const store::JobFinished& event) const { tally.jobs[event.job].finished = event; }
  void operator()(const store::ArtifactStored& event) const {
    tally.artifacts[event.name] = event;
    if (event.files.empty()) tally.artifacts.erase(event.name);
  }
  void operator()(const store::Published& event) const {
    tally.published[{event.release, event.name}] = event;
    if (event.path.empty()) tally.published.erase({event.release, event.name});
  }
  void operator()(const store::StepReplaced& event) const { tally.replaced.push_back(event); }
  void operator()(const store::TestsReported& event) const { tally.jobs[event.job].tests.push_back(event); }
  void operator()(const auto& /*other*/) const {}

  // Merge the findings by name. Cells may upload different wheels under one name, or one wheel to several
  // places.
  void operator()(const store::WheelAudited& event) const {
    auto& known = tally.wheels[event.name];
    for (const auto& finding : event.findings) {
      if (std::ranges::count(known, finding) == 0) known.push_back(finding);
    }
  }

  void operator()(const store::Annotation& event) const {
    auto& kept = tally.jobs[event.job].annotations;
    if (event.from_step && kept.size() < 50) kept.push_back(event);
  }

  void operator()(const store::SourceCompiled& event) const {
    const auto& record = event.record;
    count(tally.compiles, record);
    count(tally.jobs[event.job].compiles, record);
    if (record.outcome == compile::Outcome::uncached) count(tally.uncached[record.reason], record);
    if (record.outcome == compile::Outcome::compiled && record.reads_python)
      count(tally.python_bound[record.source], record);
    if (const size_t at = record.reason.find(compile::python_remark); at != std::string::npos)
      tally.python_uses[record.source] = record.reason.substr(at + compile::python_remark.size());
  }
};

}  // namespace

// Several steps may have failed: inside actions that are allowed to fail, or after the first failure. The
// job's `reason` names the step that counts.
std::string JobTally::failed_step() const {
  const auto found = std::ranges::find_if(failed_steps, [&](const auto& name) {
    return finished && finished->reason.starts_with('"' + name + '"');
  });
  return found == failed_steps.end() ? "" : *found;
}

void Tally::add(const store::Event& event) {
  // Ignore events for a job that was never queued, which a damaged history may contain.
  const auto* job = store::job_of(event);
  if (job == nullptr || *job < jobs.size() || std::holds_alternative<store::JobQueued>(event))
    std::visit(Adder{*this}, event);
}

bool Tally::has_audit_errors() const {
  return std::ranges::any_of(wheels, [](const auto& wheel) {
    return std::ranges::count(wheel.second, "error", &store::WheelFinding::severity) > 0;
  });
}

bool Tally::has_work_left() const {
  return !end || std::ranges::any_of(jobs, [](const JobTally& job) {
    const auto state = state_of(job.finished, false);
    return state == "failure" || state == "cancelled";
  });
}

}  // namespace wheelmill::report
