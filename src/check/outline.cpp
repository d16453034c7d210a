#include "check/outline.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/unicode.hpp"
#include "plan/matrix.hpp"
#include "workflow/action_version.hpp"
#include "workflow/schema/job_rules.hpp"

namespace wheelmill::check {
namespace {

using workflow::Form;
using workflow::Template;

constexpr size_t max_cell_name_length = 100;

bool depends_on_the_run(const Template& matrix) {
  return std::ranges::any_of(Strings{"", "github", "inputs", "needs", "vars"},
                             [&](const std::string& name) { return uses_context(matrix, name); });
}

// Returns an empty list if the cells cannot be known before the run.
Result<std::vector<Cell>> cells_of(const workflow::Job& job) {
  const auto& matrix = job.strategy["matrix"];
  if (!matrix && job.strategy.is_valid && job.strategy.form != Form::expression)
    return std::vector<Cell>{{json::Value()}};
  std::vector<Cell> cells;
  if (matrix && matrix.is_valid && !depends_on_the_run(matrix)) {
    if (const auto value = evaluate(matrix, {}); value && check_matrix(matrix, *value).empty()) {
      auto combinations = TRY(plan::expand_matrix(*value));
      for (auto& combination : combinations) {
        cells.push_back({json::Value(std::move(combination.values)), cells.size()});
      }
    }
  }
  return cells;
}

void add_labels(const json::Value& value, const Template& source,
                std::vector<std::pair<std::string, const Template*>>& labels) {
  if (value.is(json::Kind::object)) return add_labels(value["labels"], source, labels);
  for (const auto& item : value.array()) add_labels(item, source, labels);
  if (!value.string().empty()) labels.emplace_back(value.string(), &source);
}

Dialect dialect_of_shell(const Template& shell) {
  const auto words = split_words(shell.text);
  if (shell.form != Form::literal || words.empty()) return Dialect::other;
  const auto program = to_lower(file_name(words[0]));
  if (program == "bash") return Dialect::bash;
  if (program == "sh") return Dialect::sh;
  if (program == "pwsh" || program == "powershell") return Dialect::powershell;
  return program.starts_with("python") ? Dialect::python : Dialect::other;
}

// The default shell is PowerShell on Windows and bash elsewhere. A script that runs on both is parsed as
// bash.
Dialect default_dialect(const JobView& job, const workflow::Step& step) {
  const auto is_windows = [](const Cell& cell) { return cell.os == "Windows"; };
  if (std::ranges::none_of(job.cells, is_windows)) return Dialect::bash;
  const bool runs_elsewhere = std::ranges::any_of(job.cells, [&](const Cell& cell) {
    return !is_windows(cell) && known_condition(step.condition, cell.knowledge()) != false;
  });
  return runs_elsewhere ? Dialect::bash : Dialect::powershell;
}

void add_steps(JobView& job, const std::vector<workflow::Step>& steps, const Template& workflow_shell) {
  for (const auto& step : steps) {
    if (const auto* group = std::get_if<workflow::ParallelStep>(&step.body)) {
      add_steps(job, group->steps, workflow_shell);
      continue;
    }
    StepView view{&step, std::get_if<workflow::RunStep>(&step.body),
                  std::get_if<workflow::UsesStep>(&step.body)};
    if (view.run) {
      for (const auto* shell : {&workflow_shell, &job.job->run_defaults["shell"], &view.run->shell}) {
        if (*shell || !shell->is_valid) view.shell = shell;
      }
      view.script = parse_script(view.run->script,
                                 view.shell ? dialect_of_shell(*view.shell) : default_dialect(job, step));
    }
    job.steps.push_back(std::move(view));
  }
}

std::vector<JobView> views_of(const workflow::Workflow& workflow) {
  std::vector<JobView> views;
  for (const auto& job : workflow.jobs) {
    auto& view = views.emplace_back(JobView{&job});
    if (auto cells = cells_of(job)) {
      view.cells = std::move(*cells);
    } else {
      view.matrix_error = std::move(cells).error();
    }
    if (view.cells.empty()) view.cells.emplace_back();
    for (auto& cell : view.cells) {
      for (const auto& label : labels_of(job, cell)) {
        if (cell.os.empty()) cell.os = os_of_label(label.first);
      }
    }
    add_steps(view, job.steps, workflow.run_defaults["shell"]);
  }
  return views;
}

// Wraps an action's steps in a one-job workflow. The strategy is marked as invalid so that rules treat the
// matrix as unknown, because the job that uses the action may have any matrix.
workflow::Workflow workflow_for(workflow::Action& action) {
  workflow::Workflow result{.file = action.file};
  auto& job = result.jobs.emplace_back(workflow::Job{.id = action.name, .strategy = {.is_valid = false}});
  if (auto* composite = std::get_if<workflow::CompositeAction>(&action.runs))
    job.steps.swap(composite->steps);
  return result;
}

void add_scalars(const json::Value& value, Strings& texts) {
  if (texts.size() > max_cell_name_length) return;
  for (const auto& item : value.array()) add_scalars(item, texts);
  for (const auto& [key, member] : value.object()) add_scalars(member, texts);
  if (!value.is_primitive()) return;
  if (const auto text = json::to_text(value); !text.empty()) {
    texts.emplace_back(first_characters(text, max_cell_name_length));
  }
}

}  // namespace

bool StepView::uses(std::string_view name) const {
  return action && action->uses.path.empty() && equal_ignoring_case(action->uses.repository, name);
}

const Template& StepView::input(std::string_view name) const {
  static const Template absent;
  if (!action) return absent;
  for (const auto& entry : action->with.entries) {
    if (equal_ignoring_case(entry.key.text, name)) return entry.value;
  }
  return absent;
}

Outline outline_of(const workflow::LoadedWorkflow& loaded) {
  return {loaded, loaded.workflow, views_of(loaded.workflow)};
}

OutlinedAction::OutlinedAction(const std::string& file, std::string_view bytes, std::string directory)
    : loaded(workflow::load_action(file, bytes)),
      as_workflow(workflow_for(loaded.action)),
      outline{loaded, as_workflow, views_of(as_workflow), &loaded.action, std::move(directory)} {}

std::string action_name(const workflow::Uses& uses) {
  if (uses.kind != workflow::UsesKind::repository) return {};
  return to_lower(uses.path.empty() ? uses.repository : uses.repository + "/" + uses.path);
}

std::optional<int> major_version(const workflow::Uses& uses) {
  const auto version = workflow::version_of(uses);
  return version ? std::optional(version->major) : std::nullopt;
}

std::vector<std::pair<std::string, const Template*>> labels_of(const workflow::Job& job, const Cell& cell) {
  std::vector<std::pair<std::string, const Template*>> labels;
  const auto knowledge = cell.knowledge();
  const auto add = [&](const Template& scalar) {
    if (const auto value = known_value(scalar, knowledge)) add_labels(*value, scalar, labels);
  };
  const auto& source = job.runs_on.form == Form::mapping ? job.runs_on["labels"] : job.runs_on;
  add(source);
  for (const auto& item : source.items) add(item);
  return labels;
}

std::string_view os_of_label(std::string_view label) {
  const auto lower = to_lower(label);
  if (lower.contains("windows")) return "Windows";
  if (lower.contains("macos")) return "macOS";
  return lower.contains("ubuntu") || lower.contains("linux") ? "Linux" : "";
}

std::string name_of(const JobView& job, const Cell& cell) {
  Strings texts;
  if (cell.matrix) add_scalars(*cell.matrix, texts);
  if (texts.empty()) return job.job->id;
  const auto values = join(texts, ", ");
  const auto shown = first_characters(values, max_cell_name_length);
  return fmt::format("{} ({}{})", job.job->id, shown, shown.size() < values.size() ? "..." : "");
}

}  // namespace wheelmill::check
