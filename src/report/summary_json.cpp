#include <algorithm>

#include "report/summary.hpp"

namespace wheelmill::report {
namespace {

expr::Array annotations_json(const JobTally& job) {
  expr::Array items;
  for (const auto& one : job.annotations) {
    items.emplace_back(expr::Object{{"level", one.level},
                                    {"message", one.message},
                                    {"title", one.title},
                                    {"file", one.file},
                                    {"line", one.line},
                                    {"column", one.column}});
  }
  return items;
}

expr::Array tests_json(const JobTally& job) {
  expr::Array reports;
  for (const auto& tests : job.tests) {
    expr::Array failures;
    for (const auto& [name, message, file, line] : tests.failures)
      failures.emplace_back(
          expr::Object{{"name", name}, {"message", message}, {"file", file}, {"line", line}});
    reports.emplace_back(expr::Object{{"name", tests.name},
                                      {"passed", tests.passed},
                                      {"failed", tests.failed},
                                      {"skipped", tests.skipped},
                                      {"seconds", tests.seconds},
                                      {"failures", std::move(failures)}});
  }
  return reports;
}

expr::Array published_json(const Tally& tally) {
  expr::Array items;
  for (const auto& [key, file] : tally.published) {
    items.emplace_back(expr::Object{{"release", file.release.empty() ? expr::Value() : file.release},
                                    {"name", file.name},
                                    {"path", file.path}});
  }
  return items;
}

expr::Array wheels_json(const Tally& tally) {
  expr::Array wheels;
  for (const auto& [name, findings] : tally.wheels) {
    expr::Array items;
    for (const auto& [rule, severity, message] : findings) {
      items.emplace_back(expr::Object{{"rule", rule}, {"severity", severity}, {"message", message}});
    }
    wheels.emplace_back(expr::Object{{"name", name}, {"findings", std::move(items)}});
  }
  return wheels;
}

expr::Array replaced_json(const Tally& tally) {
  expr::Array items;
  for (const auto& one : tally.replaced) {
    items.emplace_back(expr::Object{{"workflow", one.workflow},
                                    {"job", one.job_id},
                                    {"index", one.index},
                                    {"step", one.step},
                                    {"skipped", one.skipped},
                                    {"reason", one.reason}});
  }
  return items;
}

}  // namespace

expr::Value artifacts_json(const Tally& tally) {
  expr::Array artifacts;
  for (const auto& [name, artifact] : tally.artifacts) {
    expr::Array files;
    for (const auto& file : artifact.files) files.emplace_back(file.path);
    artifacts.emplace_back(
        expr::Object{{"name", name}, {"folder", artifact.folder}, {"files", std::move(files)}});
  }
  return artifacts;
}

expr::Value summary_json(const Tally& tally) {
  using expr::Object;
  const auto compiles = [](const Compiles& counts) {
    return Object{{"compiled", counts.compiled}, {"reused", counts.reused}, {"uncached", counts.uncached}};
  };
  expr::Array jobs;
  for (const auto& job : tally.jobs) {
    const auto end = job.finished.value_or(store::JobFinished{});
    jobs.emplace_back(Object{{"id", job.cell.id},
                             {"name", job.cell.name},
                             {"matrix", job.cell.matrix.is(expr::Kind::null) ? Object{} : job.cell.matrix},
                             {"result", state_of(job.finished, tally.is_running)},
                             {"reason", end.reason},
                             {"seconds", end.seconds},
                             {"kept_from", end.kept_from.empty() ? expr::Value() : end.kept_from},
                             {"compiles", compiles(job.compiles)},
                             {"machine", end.machine.empty() ? expr::Value() : end.machine},
                             {"tests", tests_json(job)},
                             {"annotations", annotations_json(job)}});
  }
  return Object{{"id", tally.start.id},
                {"result", state_of(tally.end, tally.is_running)},
                {"seconds", tally.end ? tally.end->seconds : expr::Value()},
                {"jobs", std::move(jobs)},
                {"compiles", compiles(tally.compiles)},
                {"seconds_saved", std::max(tally.compiles.seconds_saved, 0.0)},
                {"artifacts", artifacts_json(tally)},
                {"published", published_json(tally)},
                {"wheels", wheels_json(tally)},
                {"replaced_steps", replaced_json(tally)},
                {"notes", expr::array_of(tally.notes)}};
}

}  // namespace wheelmill::report
