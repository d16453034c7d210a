#include "report/html/tables.hpp"

#include <algorithm>

#include "report/terminal/grid.hpp"

namespace wheelmill::report {
namespace {

json::Value side_data(const GridSide& side) {
  json::Array labels;
  for (const auto& label : side.labels) labels.push_back(json::array_of(label));
  return json::Object{{"axes", json::array_of(side.axes)}, {"labels", std::move(labels)}};
}

struct SourceTotals {
  uint64_t milliseconds = 0;
  uint64_t peak_bytes = 0;
  uint64_t object_bytes = 0;
  uint64_t compiled = 0;
  uint64_t reused = 0;
  double saved_milliseconds = 0;

  void add(const compile::Record& record) {
    const bool was_reused = record.outcome == compile::Outcome::reused;
    // `compile_milliseconds` is set only for a compile that went through the cache.
    milliseconds = std::max(
        milliseconds, record.compile_milliseconds > 0 ? record.compile_milliseconds : record.milliseconds);
    peak_bytes = std::max(peak_bytes, record.peak_bytes);
    object_bytes = std::max(object_bytes, record.object_bytes);
    ++(was_reused ? reused : compiled);
    if (was_reused)
      saved_milliseconds +=
          static_cast<double>(record.compile_milliseconds) - static_cast<double>(record.milliseconds);
  }
};

}  // namespace

json::Value grids_data(const Tally& tally) {
  constexpr size_t max_columns = 8;
  std::vector<const store::JobQueued*> cells;
  cells.reserve(tally.jobs.size());
  for (const auto& job : tally.jobs) cells.push_back(&job.cell);
  json::Array grids;
  for (const auto& job : group_by_job(cells)) {
    const auto grid = lay_out(job.matrices, max_columns);
    json::Array places;
    for (const auto& row : grid.places) {
      json::Array numbers;
      for (const auto& place : row) numbers.push_back(place ? json::Value(job.cells[*place]) : json::Value());
      places.emplace_back(std::move(numbers));
    }
    grids.emplace_back(json::Object{{"id", job.id},
                                    {"rows", side_data(grid.rows)},
                                    {"columns", side_data(grid.columns)},
                                    {"places", std::move(places)}});
  }
  return grids;
}

json::Value sources_data(const std::vector<store::PastEvent>& events) {
  std::map<std::string_view, SourceTotals> sources;
  for (const auto& past : events) {
    if (const auto* compiled = std::get_if<store::SourceCompiled>(&past.event))
      sources[compiled->record.source].add(compiled->record);
  }
  json::Array items;
  for (const auto& [name, totals] : sources) {
    items.emplace_back(json::Object{{"name", name},
                                    {"seconds", static_cast<double>(totals.milliseconds) / 1000},
                                    {"peak_bytes", totals.peak_bytes},
                                    {"object_bytes", totals.object_bytes},
                                    {"compiled", totals.compiled},
                                    {"reused", totals.reused},
                                    {"saved", totals.saved_milliseconds / 1000}});
  }
  return items;
}

json::Value workers_data(const std::vector<store::PastEvent>& events, int64_t started_ms) {
  std::multimap<double, json::Object> by_request;
  for (const auto& past : events) {
    const auto* worker = std::get_if<store::WorkerUsed>(&past.event);
    if (worker == nullptr) continue;
    const double requested =
        std::max(static_cast<double>(past.time_ms - started_ms) / 1000 - worker->age_seconds, 0.0);
    json::Array tasks;
    for (const auto& task : worker->tasks) {
      tasks.emplace_back(json::Object{{"title", task.title},
                                      {"start", requested + task.start},
                                      {"seconds", task.seconds},
                                      {"finished", task.finished}});
    }
    by_request.emplace(requested, json::Object{{"name", worker->name},
                                               {"runner", worker->runner},
                                               {"cpus", worker->cpus},
                                               {"requested", requested},
                                               {"start", requested + worker->waited_seconds},
                                               {"end", requested + worker->seconds},
                                               {"ending", worker->ending},
                                               {"tasks", std::move(tasks)}});
  }
  json::Array lanes;
  for (auto& [time, lane] : by_request) lanes.emplace_back(std::move(lane));
  return lanes;
}

json::Value costs_data(const std::map<std::string, Cost>& costs) {
  json::Array items;
  for (const auto& [name, cost] : costs)
    items.emplace_back(json::Object{{"name", name}, {"count", cost.count}, {"seconds", cost.seconds}});
  return items;
}

json::Value files_data(const Tally& tally) {
  json::Array items;
  const auto add = [&](const std::string& place, const std::string& name, uint64_t size) {
    items.emplace_back(json::Object{{"place", place}, {"name", name}, {"size", size}});
  };
  for (const auto& [name, artifact] : tally.artifacts) {
    uint64_t others = 0;
    uint64_t bytes = 0;
    for (const auto& file : artifact.files) {
      if (file.path.ends_with(".whl") || artifact.files.size() == 1) {
        add("Artifact " + name, file.path, file.size);
      } else {
        ++others;
        bytes += file.size;
      }
    }
    if (others > 0) add("Artifact " + name, count_of(others, "file"), bytes);
  }
  for (const auto& [key, file] : tally.published)
    add(file.release.empty() ? "Local package index" : "Local release " + file.release, file.name, file.size);
  return items;
}

}  // namespace wheelmill::report
