#include "workflow/model/jobs.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/suggestions.hpp"
#include "workflow/model/steps.hpp"
#include "workflow/schema/ids.hpp"
#include "workflow/schema/job_rules.hpp"
#include "workflow/schema/uses.hpp"
#include "workflow/yaml/document.hpp"

namespace wheelmill::workflow {
namespace {

// A spelling suggestion compares a name with every job id, which is slow. Only this many errors get one.
constexpr size_t max_suggestions = 100;

void check_image(const Template& container, bool is_service, Findings& findings) {
  const auto& image = container.form == Form::mapping ? container["image"] : container;
  if (!container || !container.is_valid || has_expression(image) || (!image && has_expression(container)))
    return;
  // A matrix uses `container: ''` to run some cells without a container.
  const bool may_be_empty = !is_service && container.form == Form::literal;
  if (image.text != "docker://" && (may_be_empty || !image.text.empty())) return;
  findings.error(image ? image.span : container.span,
                 fail("the container has no image").help("set `image` to the name of an image"));
}

void check_snapshot_version(const Template& version, Findings& findings) {
  if (version.form != Form::literal) return;
  const auto parts = split(version.text, '.');
  if (parts.size() == 2 && parse_integer(parts[0]).value_or(-1) >= 0 && parts[1] == "*") return;
  findings.error(version.span, fail("invalid image version {}", quote(version.text))
                                   .help("give only the major version, as in \"2.*\""));
}

void check_written_values(const Job& job, Findings& findings) {
  if (const auto& matrix = job.strategy["matrix"]; matrix && matrix.is_valid && !has_expression(matrix)) {
    if (const auto value = evaluate(matrix, {})) {
      for (auto& error : check_matrix(matrix, *value)) findings.error(std::move(error));
    }
  }
  const auto& group = job.runs_on["group"];
  if (auto valid = check_runner_group(group, group.literal); !valid) findings.error(valid.error());
  check_image(job.container, false, findings);
  for (const auto& service : job.services.entries) {
    if (!service.inserts) check_image(service.value, true, findings);
  }
  check_snapshot_version(job.snapshot["version"], findings);
}

std::optional<WorkflowCall> build_call(Template& source, Findings& findings) {
  const auto& name = source["uses"];
  if (!name) return std::nullopt;
  auto uses = parse_workflow_uses(word_of(name));
  if (!uses) findings.error(name.span, Failure(uses.error()));
  return WorkflowCall{.uses = std::move(uses).value_or(Uses{}),
                      .with = take(source, "with"),
                      .secrets = take(source, "secrets")};
}

Job build_job(const Template& id, Template source, Findings& findings) {
  auto defaults = take(source, "defaults");
  return {.id = id.text,
          .span = id.span,
          .needs = words_of(source["needs"]),
          .name = take(source, "name"),
          .condition = take(source, "if"),
          .strategy = take(source, "strategy"),
          .permissions = take(source, "permissions"),
          .concurrency = take(source, "concurrency"),
          .cache_mode = take(source, "cache-mode"),
          .call = build_call(source, findings),
          .runs_on = take(source, "runs-on"),
          .env = take(source, "env"),
          .run_defaults = take(defaults, "run"),
          .outputs = take(source, "outputs"),
          .timeout_minutes = take(source, "timeout-minutes"),
          .cancel_timeout_minutes = take(source, "cancel-timeout-minutes"),
          .continue_on_error = take(source, "continue-on-error"),
          .container = take(source, "container"),
          .services = take(source, "services"),
          .environment = take(source, "environment"),
          .snapshot = take(source, "snapshot"),
          .steps = build_steps(take(source, "steps"), findings)};
}

// Rewrites each entry of `needs` in the same case as the job's id, and removes duplicate and unknown entries.
void resolve_needs(Workflow& workflow, Findings& findings) {
  Strings ids;
  std::map<std::string, std::string> spelling;
  for (const auto& job : workflow.jobs) {
    ids.push_back(job.id);
    spelling.emplace(to_lower(job.id), job.id);
  }
  for (auto& job : workflow.jobs) {
    std::set<std::string_view> seen;
    for (const auto& need : std::exchange(job.needs, {})) {
      const auto found = spelling.find(to_lower(need.text));
      if (found == spelling.end()) {
        findings.error(
            need.span,
            fail("job {} needs {}, but there is no such job", quote(job.id), quote(need.text))
                .help("{}", findings.count() < max_suggestions ? offer_choices(need.text, ids, "jobs")
                                                               : "use the id of an existing job"),
            Topic::needs);
      } else if (seen.insert(found->second).second) {
        job.needs.push_back({.text = found->second, .span = need.span});
      } else {
        findings.warning(
            need.span,
            fail("job {} needs {} twice", quote(job.id), quote(need.text)).help("remove the duplicate"),
            Topic::needs);
      }
    }
  }
}

// Every job that can never start needs another such job, so following those `needs` always leads into a
// cycle. Every entry in the cycle is reported, because any of them may be the mistake.
void report_cycles(const Workflow& workflow, Findings& findings) {
  std::map<std::string_view, const Job*> stuck;
  for (const auto& job : workflow.jobs) stuck.emplace(job.id, &job);
  for (const auto* job : job_order(workflow)) stuck.erase(job->id);
  const auto stuck_need = [&](const Job& job) -> const Word& {
    return *std::ranges::find_if(job.needs, [&](const Word& need) { return stuck.contains(need.text); });
  };

  std::map<const Job*, const Job*> reached_from;
  for (const auto& [id, origin] : stuck) {
    const Job* job = origin;
    while (reached_from.emplace(job, origin).second) job = stuck.at(stuck_need(*job).text);
    if (reached_from[job] != origin) continue;
    for (std::set<const Job*> reported; reported.insert(job).second;) {
      const auto& need = stuck_need(*job);
      findings.error(need.span,
                     fail("job {} needs {}, which forms a dependency cycle", quote(job->id), quote(need.text))
                         .help("remove one of the `needs` entries in the cycle"),
                     Topic::needs);
      job = stuck.at(need.text);
    }
  }
}

}  // namespace

void add_jobs(Workflow& workflow, Template jobs, Findings& findings) {
  const bool is_valid = findings.count() == 0;
  Ids ids;
  workflow.jobs.reserve(jobs.entries.size());
  for (auto& entry : jobs.entries) {
    const auto& job = workflow.jobs.emplace_back(build_job(entry.key, std::move(entry.value), findings));
    if (auto added = ids.add(job.id); !added) findings.error(job.span, Failure(added.error()));
    check_written_values(job, findings);
  }
  if (is_valid && workflow.jobs.empty())
    findings.error(jobs.span, fail("the workflow has no jobs").help("add a job under `jobs`"));
  resolve_needs(workflow, findings);
  report_cycles(workflow, findings);
}

}  // namespace wheelmill::workflow
