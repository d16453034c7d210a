// dead-exclude: reports an entry of `exclude` that matches no cell. The cell that the user meant to exclude
// still runs.
#include <algorithm>

#include "check/subject.hpp"
#include "json/json.hpp"
#include "plan/matrix.hpp"

namespace wheelmill::check {
namespace {

// Larger axes are skipped, because every entry is compared with every value of its axes.
constexpr size_t max_values_compared = 1000;

void check_exclusion(Subject& subject, const json::Object& axes, const workflow::Entry& entry) {
  const auto* axis = axes.find(entry.key.text);
  if (!axis || axis->array().empty() || !entry.value.is_valid || has_expression(entry.value)) return;
  const auto pattern = evaluate(entry.value, {}).value_or(json::Value());
  if (std::ranges::any_of(axis->array(), [&](const auto& value) { return plan::covers(pattern, value); }))
    return;
  Strings values;
  for (const auto& value : axis->array())
    values.push_back(value.is_primitive() ? json::to_text(value) : json::to_json(value));
  const auto wanted = pattern.is_primitive() ? json::to_text(pattern) : json::to_json(pattern);
  subject.warning(entry.value.span,
                  fail("this exclusion matches no cell: {} is never {}", quote(entry.key.text), quote(wanted))
                      .help("{}; `exclude` does not apply to cells that `include` adds",
                            offer_choices(wanted, values, "values")));
}

}  // namespace

void check_dead_exclude(Subject& subject) {
  for (const auto& job : subject.workflow.jobs) {
    const auto& matrix = job.strategy["matrix"];
    const auto& exclusions = matrix["exclude"].items;
    if (exclusions.empty()) continue;
    json::Object axes;
    for (const auto& [key, values, inserts] : matrix.entries) {
      if (is_any_of(key.text, "include exclude") || !values.is_valid || has_expression(values) ||
          values.items.size() > max_values_compared)
        continue;
      axes.set(key.text, evaluate(values, {}).value_or(json::Value()));
    }
    for (const auto& exclusion : exclusions) {
      for (const auto& entry : exclusion.entries) check_exclusion(subject, axes, entry);
    }
  }
}

}  // namespace wheelmill::check
