#include "plan/cells.hpp"

#include <algorithm>

#include "base/unicode.hpp"
#include "plan/matrix.hpp"
#include "workflow/schema/job_rules.hpp"

namespace wheelmill::plan {
namespace {

using json::Kind;
using json::Value;
using workflow::Job;
using workflow::Template;

constexpr size_t max_name_length = 100;

// Collects the values to show in a cell's name. Stops early when there are more than a name can show.
void collect_scalars(const Value& value, Strings& texts) {
  if (texts.size() > max_name_length) return;
  for (const auto& item : value.array()) collect_scalars(item, texts);
  for (const auto& [key, member] : value.object()) collect_scalars(member, texts);
  if (!value.is_primitive()) return;
  auto text = value.is(Kind::string) ? std::string(first_characters(value.string(), max_name_length))
                                     : json::to_text(value);
  if (!text.empty()) texts.push_back(std::move(text));
}

std::string name_with_values(const std::string& base, const Combination& combination) {
  Strings texts;
  auto member = combination.values.begin();
  for (size_t i = 0; i < combination.named; ++i, ++member) collect_scalars(member->second, texts);
  auto name = texts.empty() ? base : fmt::format("{} ({})", base, join(texts, ", "));
  if (first_characters(name, max_name_length).size() == name.size()) return name;
  return fmt::format("{}...", first_characters(name, max_name_length - 3));
}

// If the job's name contains an expression, the matrix values are not appended to it.
Result<std::string> name_of(const Job& job, const Combination& combination, const expr::Scope& scope,
                            const Unknowns& unknowns) {
  if (unknowns.hide(job.name)) return job.name.text;
  auto name = TRY(evaluate_text(job.name, scope));
  if (has_expression(job.name) && !name.empty()) return name;
  return name_with_values(name.empty() ? job.id : name, combination);
}

void add_labels(Cell& cell, const Value& labels) {
  if (labels.is(Kind::string)) cell.runs_on.push_back(labels.string());
  for (const auto& label : labels.array()) cell.runs_on.push_back(label.string());
}

void add_labels_as_written(Cell& cell, const Template& labels) {
  if (!labels.text.empty()) cell.runs_on.push_back(labels.text);
  for (const auto& label : labels.items) cell.runs_on.push_back(label.text);
}

Result<> add_runner(Cell& cell, const Template& runs_on, const expr::Scope& scope, const Unknowns& unknowns) {
  if (unknowns.hide(runs_on)) {
    add_labels_as_written(cell, runs_on.form == workflow::Form::mapping ? runs_on["labels"] : runs_on);
    cell.runner_group = runs_on["group"].text;
    return {};
  }
  const auto value = TRY(evaluate(runs_on, scope));
  add_labels(cell, value.is(Kind::object) ? value["labels"] : value);
  cell.runner_group = value["group"].string();
  if (runs_on && cell.runs_on.empty() && cell.runner_group.empty()) {
    return error_at(runs_on,
                    fail("`runs-on` names no runner").help("add a runner label, such as \"ubuntu-latest\""));
  }
  return check_runner_group(runs_on, value["group"]);
}

// A job without a matrix has one empty combination. As on GitHub, so does a matrix that excludes every
// combination.
Result<std::vector<Combination>> combinations_of(const Template& strategy, const Value& matrix) {
  if (matrix.is(Kind::null)) return std::vector<Combination>(1);
  const auto& source = strategy["matrix"] ? strategy["matrix"] : strategy;
  if (auto errors = check_matrix(source, matrix); !errors.empty())
    return std::unexpected(std::move(errors[0]));
  auto combinations = expand_matrix(matrix);
  if (!combinations) return error_at(source, Failure(std::move(combinations).error()));
  if (combinations->empty()) combinations->emplace_back();
  return combinations;
}

Result<Expansion> expand(const Job& job, const expr::Scope& scope, const Unknowns& unknowns) {
  const auto strategy = TRY(evaluate(job.strategy, scope));
  const auto combinations = TRY(combinations_of(job.strategy, strategy["matrix"]));
  const double limit = strategy["max-parallel"].number();
  Expansion expansion{
      .fail_fast = strategy["fail-fast"] != false,
      .max_parallel = limit >= 1 ? static_cast<size_t>(std::min(limit, 1e9)) : combinations.size()};
  for (const auto& combination : combinations) {
    Cell cell{.index = expansion.cells.size()};
    if (!combination.values.empty()) cell.matrix = combination.values;
    cell.strategy = json::Object{{"fail-fast", expansion.fail_fast},
                                 {"job-index", cell.index},
                                 {"job-total", combinations.size()},
                                 {"max-parallel", expansion.max_parallel}};
    const auto inner = cell_scope(scope, cell);
    cell.name = TRY(name_of(job, combination, inner, unknowns));
    TRY(add_runner(cell, job.runs_on, inner, unknowns));
    expansion.cells.push_back(std::move(cell));
  }
  return expansion;
}

}  // namespace

Result<Expansion> expand_job(const Job& job, const expr::Scope& scope) { return expand(job, scope, {}); }

Result<Expansion> preview_job(const Job& job, const expr::Scope& scope) {
  Unknowns unknowns;
  for (const auto& need : job.needs) unknowns.needs[to_lower(need.text)] = {need.text};
  return expand(job, scope, unknowns);
}

Result<Expansion> preview_job(const Job& job, const expr::Scope& scope, const Unknowns& unknowns) {
  return expand(job, scope, unknowns);
}

expr::Scope cell_scope(expr::Scope scope, const Cell& cell) {
  scope.contexts.set("matrix", cell.matrix);
  scope.contexts.set("strategy", cell.strategy);
  return scope;
}

}  // namespace wheelmill::plan
