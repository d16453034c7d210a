#include <algorithm>

#include "report/terminal/summary.hpp"

namespace wheelmill::report {
namespace {

json::Array annotations_json(const JobTally& job) {
  json::Array items;
  for (const auto& one : job.annotations) {
    items.emplace_back(json::Object{{"level", one.level},
                                    {"message", one.message},
                                    {"title", one.title},
                                    {"file", one.file},
                                    {"line", one.line},
                                    {"column", one.column}});
  }
  return items;
}

json::Array tests_json(const JobTally& job) {
  json::Array reports;
  for (const auto& tests : job.tests) {
    json::Array failures;
    for (const auto& [name, message, file, line] : tests.failures)
      failures.emplace_back(
          json::Object{{"name", name}, {"message", message}, {"file", file}, {"line", line}});
    reports.emplace_back(json::Object{{"name", tests.name},
                                      {"passed", tests.passed},
                                      {"failed", tests.failed},
                                      {"skipped", tests.skipped},
                                      {"seconds", tests.seconds},
                                      {"failures", std::move(failures)}});
  }
  return reports;
}

json::Array published_json(const Tally& tally) {
  json::Array items;
  for (const auto& [key, file] : tally.published) {
    items.emplace_back(json::Object{{"release", file.release.empty() ? json::Value() : file.release},
                                    {"name", file.name},
                                    {"path", file.path}});
  }
  return items;
}

json::Array wheels_json(const Tally& tally) {
  json::Array wheels;
  for (const auto& [name, findings] : tally.wheels) {
    json::Array items;
    for (const auto& [rule, severity, message] : findings) {
      items.emplace_back(json::Object{{"rule", rule}, {"severity", severity}, {"message", message}});
    }
    wheels.emplace_back(json::Object{{"name", name}, {"findings", std::move(items)}});
  }
  return wheels;
}

json::Array replaced_json(const Tally& tally) {
  json::Array items;
  for (const auto& one : tally.replaced) {
    items.emplace_back(json::Object{{"workflow", one.workflow},
                                    {"job", one.job_id},
                                    {"index", one.index},
                                    {"step", one.step},
                                    {"skipped", one.skipped},
                                    {"reason", one.reason}});
  }
  return items;
}

json::Array workers_json(const Tally& tally) {
  json::Array items;
  for (const auto& worker : tally.workers) {
    if (worker.runner.empty()) continue;
    items.emplace_back(
        json::Object{{"machine", worker.name},
                     {"runner", worker.runner},
                     {"cpus", worker.cpus},
                     {"phases", std::ranges::count(worker.tasks, true, &store::WorkerTask::finished)},
                     {"problem", worker.ending.empty() ? json::Value() : worker.ending}});
  }
  return items;
}

}  // namespace

json::Value artifacts_json(const Tally& tally) {
  json::Array artifacts;
  for (const auto& [name, artifact] : tally.artifacts) {
    json::Array files;
    for (const auto& file : artifact.files) files.emplace_back(file.path);
    artifacts.emplace_back(
        json::Object{{"name", name}, {"folder", artifact.directory}, {"files", std::move(files)}});
  }
  return artifacts;
}

json::Value summary_json(const Tally& tally) {
  using json::Object;
  const auto compiles = [](const Compiles& counts) {
    return Object{{"compiled", counts.compiled}, {"reused", counts.reused}, {"uncached", counts.uncached}};
  };
  json::Array jobs;
  for (const auto& job : tally.jobs) {
    const auto end = job.finished.value_or(store::JobFinished{});
    jobs.emplace_back(Object{{"id", job.cell.id},
                             {"name", job.cell.name},
                             {"matrix", job.cell.matrix.is(json::Kind::null) ? Object{} : job.cell.matrix},
                             {"result", state_of(job.finished, tally.is_running)},
                             {"reason", end.reason},
                             {"seconds", end.seconds},
                             {"kept_from", end.kept_from.empty() ? json::Value() : end.kept_from},
                             {"compiles", compiles(job.compiles)},
                             {"remote_hits", job.compiles.remote_hits},
                             {"machine", end.machine.empty() ? json::Value() : end.machine},
                             {"tests", tests_json(job)},
                             {"annotations", annotations_json(job)}});
  }
  return Object{{"id", tally.start.id},
                {"result", state_of(tally.end, tally.is_running)},
                {"seconds", tally.end ? tally.end->seconds : json::Value()},
                {"jobs", std::move(jobs)},
                {"compiles", compiles(tally.compiles)},
                {"remote_hits", tally.compiles.remote_hits},
                {"seconds_saved", std::max(tally.compiles.seconds_saved, 0.0)},
                {"artifacts", artifacts_json(tally)},
                {"published", published_json(tally)},
                {"wheels", wheels_json(tally)},
                {"replaced_steps", replaced_json(tally)},
                {"workers", workers_json(tally)},
                {"notes", json::array_of(tally.notes)}};
}

}  // namespace wheelmill::report
