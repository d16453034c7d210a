// name-collision: reports two cells of a run that upload an artifact or a release asset under the same name.
#include <algorithm>
#include <map>

#include "check/subject.hpp"

namespace wheelmill::check {
namespace {

struct Uploader {
  const Trace* trace;
  const Upload* upload;
};

// Uploads with different conditions may exclude each other, so one's conditions must include the other's.
bool can_both_run(const Upload& a, const Upload& b) {
  return a.unknown_conditions.starts_with(b.unknown_conditions) ||
         b.unknown_conditions.starts_with(a.unknown_conditions);
}

// Uploads that use the same name. The finding is reported at the last one.
using Collision = std::vector<Uploader>;
// The key is the place at which to report.
using Collisions = std::map<Place, std::vector<Collision>>;

// If a name omits one matrix key, the step collides under many names. That is one mistake, so it gets one
// finding.
void report_collision(Subject& subject, const Collision& all, size_t other_names) {
  const auto& upload = *all.back().upload;
  std::vector<const Trace*> traces;
  auto certainty = Certainty::sure;
  for (const auto& each : all) {
    traces.push_back(each.trace);
    certainty = std::min(certainty, each.upload->certainty);
  }
  // `needs` may prevent both jobs from running. That is not analysed, so the collision is only likely.
  const auto* first_job = traces.front()->job->job;
  const auto* last_job = traces.back()->job->job;
  if (first_job != last_job && (!first_job->needs.empty() || !last_job->needs.empty()))
    certainty = Certainty::likely;
  const bool is_artifact = upload.release.empty();
  const auto major = is_artifact ? major_version(upload.step->action->uses) : std::nullopt;
  const bool merges = major && *major < 4;
  const bool is_sure =
      certainty == Certainty::sure && !merges && !upload.overwrites && (major || !is_artifact);
  const auto outcome = merges ? "this version of upload-artifact merges them, but upgrading to v4 will break"
                       : upload.overwrites ? "each upload replaces the previous one"
                                           : "all but the first will fail";
  subject.report(
      is_sure ? Severity::error : Severity::warning, subject.span_of(upload.place),
      fail("the {} {} is uploaded by {}{}; {}", is_artifact ? "artifact" : "asset", quote(upload.name),
           name_cells(traces),
           other_names > 0 ? fmt::format(", and the same happens for {}", count_of(other_names, "other name"))
                           : "",
           outcome)
          .help("put each matrix key that differs into the name{}",
                is_artifact ? ", and download with `pattern` and `merge-multiple`" : ""));
}

void find_collisions(const std::vector<Uploader>& same_name, Collisions& found) {
  std::map<std::pair<Place, const StepView*>, std::vector<Uploader>> by_step;
  for (const auto& each : same_name) by_step[{each.upload->place, each.upload->step}].push_back(each);
  const Uploader* earlier = nullptr;
  for (const auto& [step, all] : by_step) {
    const auto& last = all.back();
    if (all.front().trace->cell != last.trace->cell) {
      found[step.first].push_back(all);
    } else if (earlier && earlier->trace->job != last.trace->job && !last.upload->overwrites &&
               !earlier->upload->overwrites && can_both_run(*earlier->upload, *last.upload)) {
      found[step.first].push_back({*earlier, last});
    }
    earlier = &last;
  }
}

}  // namespace

void check_name_collision(Subject& subject) {
  std::map<std::pair<std::string, std::string>, std::vector<Uploader>> by_name;
  for (const auto& trace : subject.traces()) {
    for (const auto& upload : trace.uploads) {
      if (upload.certainty == Certainty::doubtful || upload.name.contains(unknown_part) ||
          upload.name.contains(derived_start) || upload.release.contains(unknown_part)) {
        continue;
      }
      by_name[{upload.release, upload.name}].push_back({&trace, &upload});
    }
  }
  Collisions found;
  for (const auto& [name, same_name] : by_name) {
    if (same_name.size() > 1) find_collisions(same_name, found);
  }
  for (const auto& [place, collisions] : found)
    report_collision(subject, collisions[0], collisions.size() - 1);
}

}  // namespace wheelmill::check
