// job-setting: reports a job without steps, an invalid limit, a matrix that is too large, or an incomplete
// image name.
#include <cmath>

#include "check/subject.hpp"

namespace wheelmill::check {
namespace {

void require_positive(Subject& subject, const Template& limit, std::string_view key) {
  if (!limit.literal.is(json::Kind::number) || limit.literal.number() > 0) return;
  subject.warning(limit.span,
                  fail("`{}` is {}", key, limit.text).help("use a number above 0, or remove the key"));
}

void require_tag(Subject& subject, const workflow::Uses& uses) {
  if (uses.kind != workflow::UsesKind::docker || !(uses.path.empty() || uses.path.ends_with(':'))) return;
  subject.error(uses.span,
                fail("{} does not name an image", quote(uses.text)).help("write docker://IMAGE:TAG"));
}

}  // namespace

void check_job_setting(Subject& subject) {
  for (const auto& view : subject.jobs) {
    const auto& job = *view.job;
    if (!job.call && job.steps.empty() && subject.is_valid() && !subject.outline.action) {
      subject.error(
          job.span,
          fail("job {} has no steps", quote(job.id)).help("add `steps`, or call a workflow with `uses`"));
    }
    require_positive(subject, job.timeout_minutes, "timeout-minutes");
    const auto& parallel = job.strategy["max-parallel"];
    require_positive(subject, parallel, "max-parallel");
    if (std::floor(parallel.literal.number()) < parallel.literal.number()) {
      subject.warning(parallel.span, fail("`max-parallel` is {}", parallel.text).help("use a whole number"));
    }
    for (const auto& step : view.steps) {
      require_positive(subject, step.step->timeout_minutes, "timeout-minutes");
      if (step.action) require_tag(subject, step.action->uses);
    }
    const auto& matrix = job.strategy["matrix"];
    if (view.matrix_error) subject.error(matrix.key_span, Failure(*view.matrix_error));
  }
}

}  // namespace wheelmill::check
