#include "report/model/forecast.hpp"

#include <algorithm>
#include <queue>

#include "json/json.hpp"

namespace wheelmill::report {
namespace {

// Identifies a cell across runs. Unlike the cell's key, this stays the same when the rest of the matrix
// changes.
std::string identity_of(const store::JobQueued& cell) {
  return cell.id + json::to_json(store::join_matrices(cell.callers_matrix, cell.matrix));
}

double seconds_between(Forecast::Time start, Forecast::Time end) {
  return std::chrono::duration<double>(end - start).count();
}

// Turns "build/wheel" into "build".
std::string_view outermost_id(std::string_view id) { return id.substr(0, id.find('/')); }

}  // namespace

void Forecast::learn(const std::vector<store::PastEvent>& events) {
  struct Seen {
    const store::JobQueued* cell = nullptr;
    double queued = 0;
    double started = 0;
    double ended = 0;
    const store::JobFinished* end = nullptr;
    PastCell past;
  };
  std::vector<Seen> cells;
  bool run_succeeded = false;
  for (const auto& [number, time_ms, event] : events) {
    const double time = static_cast<double>(time_ms) / 1000;
    if (const auto* end = std::get_if<store::RunFinished>(&event))
      run_succeeded = end->conclusion == store::Conclusion::success;
    if (const auto* cell = std::get_if<store::JobQueued>(&event)) cells.push_back({cell, time});
    const auto* job = store::job_of(event);
    if (job == nullptr || *job >= cells.size()) continue;
    auto& seen = cells[*job];
    if (std::holds_alternative<store::JobStarted>(event)) seen.started = time;
    if (const auto* step = std::get_if<store::StepStarted>(&event))
      seen.past.steps.emplace_back(step->name, time - seen.started);
    if (const auto* end = std::get_if<store::JobFinished>(&event)) {
      seen.end = end;
      seen.ended = time;
      seen.past.seconds = end->seconds;
    }
  }

  std::map<std::string, PastJob> jobs;
  std::map<std::string, double> starts;
  std::set<std::string> unusual;
  for (auto& seen : cells) {
    const auto& id = seen.cell->id;
    const auto conclusion = seen.end != nullptr ? seen.end->conclusion : store::Conclusion::cancelled;
    if (conclusion == store::Conclusion::success && seen.end->kept_from.empty()) {
      cells_[identity_of(*seen.cell)].push_back(std::move(seen.past));
    } else if (conclusion != store::Conclusion::skipped || !run_succeeded) {
      unusual.insert(id);
    }
    auto& job = jobs[id];
    job.seconds = std::max(job.seconds, seen.ended - starts.emplace(id, seen.queued).first->second);
    for (const auto need : seen.cell->needs) {
      if (need < cells.size()) job.needs.insert(cells[need].cell->id);
    }
  }
  std::erase_if(jobs, [&](const auto& job) { return unusual.contains(job.first); });
  jobs_.merge(jobs);
}

std::optional<double> Forecast::left_by(const PastCell& past, const JobTally& job, Time now) {
  if (!job.started) return past.seconds;
  // Measure from the start of the current step, so that a slow download does not reduce the estimate for the
  // build.
  double begin = 0;
  double end = past.seconds;
  double spent = seconds_between(*job.started, now);
  auto repeats = job.steps.empty() ? 0 : std::ranges::count(job.steps, job.steps.back());
  for (size_t i = 0; i < past.steps.size() && repeats > 0; ++i) {
    if (past.steps[i].first != job.steps.back() || --repeats > 0) continue;
    begin = past.steps[i].second;
    if (i + 1 < past.steps.size()) end = past.steps[i + 1].second;
    spent = seconds_between(job.step_started, now);
  }
  const double overrun = spent - (end - begin);
  if (overrun > std::max(5.0, past.seconds / 4)) return std::nullopt;
  return std::max(past.seconds - end - std::min(overrun, 0.0), 0.0);
}

// Uses the newest past run that still fits. If a cell takes longer than a run with a warm cache, the estimate
// falls back to an older run with a cold cache.
std::optional<double> Forecast::left_of(const JobTally& job, Time now) const {
  const auto found = cells_.find(identity_of(job.cell));
  if (found == cells_.end()) return std::nullopt;
  for (const auto& past : found->second) {
    if (const auto left = left_by(past, job, now)) return left;
  }
  return std::nullopt;
}

// Assumes that each waiting cell starts when the next running cell of the same job ends.
std::optional<std::map<std::string, double>> Forecast::left_of_queued_jobs(const Tally& tally,
                                                                           Time now) const {
  std::map<std::string, std::priority_queue<double, std::vector<double>, std::greater<>>> places;
  std::map<std::string, double> ends;
  for (const bool running : {true, false}) {
    for (const auto& job : tally.jobs) {
      auto& end = ends[job.cell.id];
      if (job.finished || job.started.has_value() != running) continue;
      auto left = left_of(job, now);
      if (!left) return std::nullopt;
      auto& free_at = places[job.cell.id];
      if (!running && free_at.empty()) {
        // No cell of this job is running, so it is unknown how many will run in parallel.
        const auto past = jobs_.find(job.cell.id);
        end = std::max({end, *left, past == jobs_.end() ? 0 : past->second.seconds});
        continue;
      }
      if (!running) {
        *left += free_at.top();
        free_at.pop();
      }
      free_at.push(*left);
      end = std::max(end, *left);
    }
  }
  return ends;
}

double Forecast::end_of(const std::string& id, std::map<std::string, double>& ends) const {
  // Insert the entry before recursing, because `needs` collected from different runs may form a cycle.
  const auto [entry, is_new] = ends.emplace(id, 0);
  const auto past = jobs_.find(id);
  if (!is_new || past == jobs_.end() || std::ranges::count(planned_, outermost_id(id)) == 0)
    return entry->second;
  double start = 0;
  for (const auto& need : past->second.needs) start = std::max(start, end_of(need, ends));
  return entry->second = start + past->second.seconds;
}

std::optional<double> Forecast::left_of(const Tally& tally, Time now) const {
  if (cells_.empty()) return std::nullopt;
  auto ends = left_of_queued_jobs(tally, now);
  if (!ends) return std::nullopt;
  for (const auto& [id, past] : jobs_) end_of(id, *ends);
  double left = 0;
  std::set<std::string_view> known;
  for (const auto& [id, end] : *ends) {
    known.insert(outermost_id(id));
    left = std::max(left, end);
  }
  if (!std::ranges::all_of(planned_, [&](const auto& id) { return known.contains(id); })) return std::nullopt;
  return left;
}

void learn_from_history(Forecast& forecast, const std::string& runs_directory, const store::RunStarted& start,
                        const std::stop_token& stop) {
  constexpr size_t max_searched = 200;
  constexpr size_t max_read = 10;
  auto history = store::History::open(runs_directory);
  if (!history) return;
  size_t read = 0;
  for (const auto& run :
       history->list(start.directory, max_searched).value_or(std::vector<store::PastRun>{})) {
    if (run.start.workflow != start.workflow || run.start.id == start.id) continue;
    if (stop.stop_requested() || ++read > max_read) return;
    if (const auto events = history->events(run.start.id)) forecast.learn(*events);
  }
}

}  // namespace wheelmill::report
