#include "check/check.hpp"

#include <algorithm>
#include <tuple>

#include "base/files.hpp"
#include "check/output/silence.hpp"
#include "check/rules.hpp"
#include "check/subject.hpp"

namespace wheelmill::check {
namespace {

using workflow::Topic;

std::string_view rule_for(Topic topic) {
  switch (topic) {
    case Topic::syntax:
    case Topic::title: return "syntax";
    case Topic::schema: return "schema";
    case Topic::expression: return "expression";
    case Topic::condition: return "constant-condition";
    case Topic::needs: return "needs";
    case Topic::event:
    case Topic::ignored_filter: return "event";
    case Topic::pattern: return "filter-pattern";
    case Topic::schedule: return "schedule";
  }
  std::unreachable();
}

Finding finding_for(const workflow::Diagnostic& diagnostic) {
  // `run` treats these three topics as warnings, but they are always mistakes, so `check` reports errors.
  const bool is_certain = diagnostic.is_error || diagnostic.topic == Topic::title ||
                          diagnostic.topic == Topic::ignored_filter || diagnostic.topic == Topic::condition;
  Finding finding{.rule = rule_for(diagnostic.topic),
                  .severity = is_certain ? Severity::error : Severity::warning,
                  .span = diagnostic.error.span,
                  .message = diagnostic.error.message,
                  .help = diagnostic.error.help,
                  .is_from_reader = true};
  if (diagnostic.topic == Topic::title) finding.fix = {{{finding.span.line, finding.span.column, 0}, "# "}};
  return finding;
}

FileReport check_outline(const Outline& outline, Repository& repository, const Options& options) {
  const auto is_ignored = [&](std::string_view rule) {
    return std::ranges::count(options.ignored, rule) > 0;
  };
  Subject subject(outline, repository, options);
  for (const auto& rule : all_rules()) {
    if (rule.check && !is_ignored(rule.id)) subject.apply(rule);
  }
  auto findings = std::move(subject).findings();
  for (const auto& diagnostic : outline.loaded.all) findings.push_back(finding_for(diagnostic));
  apply_silence_comments(outline.loaded.text, findings);
  std::erase_if(findings, [&](const Finding& finding) { return is_ignored(finding.rule); });

  for (auto& finding : findings) {
    finding.span.line = std::max(finding.span.line, 1);
    finding.span.column = std::max(finding.span.column, 1);
  }
  // Remove duplicates. A mistake in a YAML anchor is found once for each alias.
  const auto key = [](const Finding& finding) {
    return std::tie(finding.span.line, finding.span.column, finding.rule, finding.message);
  };
  std::ranges::sort(findings, {}, key);
  findings.erase(std::ranges::unique(findings, {}, key).begin(), findings.end());
  FileReport report{.file = outline.workflow.file, .findings = std::move(findings)};
  if (!report.findings.empty()) report.text = outline.loaded.text;
  return report;
}

}  // namespace

bool is_action_file(std::string_view path) {
  const auto name = file_name(path);
  return (name == "action.yml" || name == "action.yaml") && !parent_path(path).ends_with(".github/workflows");
}

FileReport check_workflow(const std::string& file, std::string_view bytes, Repository& repository,
                          const Options& options) {
  // Other workflows may call this one. Load it through the repository's cache, so that it is parsed only
  // once.
  if (bytes.contains("workflow_call")) {
    const auto* known = repository.workflow(
        {.kind = workflow::UsesKind::local, .path = join_path(".github/workflows", file_name(file))});
    if (known && known->loaded.text == bytes) {
      auto report = check_outline(*known, repository, options);
      report.file = file;
      return report;
    }
  }
  return check_loaded(workflow::load_workflow(file, bytes), repository, options);
}

FileReport check_action(const std::string& file, std::string_view bytes, const std::string& directory,
                        Repository& repository, const Options& options) {
  return check_outline(OutlinedAction(file, bytes, directory).outline, repository, options);
}

FileReport check_loaded(const workflow::LoadedWorkflow& loaded, Repository& repository,
                        const Options& options) {
  return check_outline(outline_of(loaded), repository, options);
}

}  // namespace wheelmill::check
