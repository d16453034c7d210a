#include "plan/select.hpp"

#include <algorithm>
#include <set>

#include "base/suggestions.hpp"

namespace wheelmill::plan {
namespace {

using json::Value;
using workflow::Job;

// A key may itself contain a dot, so the whole path is first tried as one key.
const Value* find_path(const Value& value, std::string_view path) {
  if (const auto* member = value.object().find(path)) return member;
  const size_t dot = path.find('.');
  return dot == std::string_view::npos ? nullptr
                                       : find_path(value[path.substr(0, dot)], path.substr(dot + 1));
}

// Numbers are compared by value, so "3.10" matches an unquoted 3.10, which YAML reads as 3.1.
bool has_value(const Cell& cell, std::string_view key, const std::string& wanted) {
  const auto* value = find_path(cell.matrix, key);
  if (!value || !value->is_primitive()) return false;
  if (value->is(json::Kind::number) && !wanted.empty()) return value->number() == json::to_number(wanted);
  return equal_ignoring_case(json::to_text(*value), wanted);
}

bool any_has_key(const std::vector<Cell>& cells, std::string_view key) {
  return std::ranges::any_of(cells, [&](const Cell& cell) { return find_path(cell.matrix, key) != nullptr; });
}

void collect_paths(const Value& value, const std::string& prefix, std::set<std::string>& paths) {
  for (const auto& [key, member] : value.object()) {
    if (member.is_primitive()) paths.insert(prefix + key);
    collect_paths(member, prefix + key + ".", paths);
  }
}

}  // namespace

Result<std::vector<const Job*>> select_jobs(const workflow::Workflow& workflow, const Strings& ids) {
  auto order = job_order(workflow);
  if (ids.empty()) return order;

  std::set<std::string_view> wanted;
  for (const auto& id : ids) {
    const auto* job = find_job(workflow, id);
    if (!job) {
      Strings known;
      for (const auto& other : workflow.jobs) known.push_back(other.id);
      return fail("there is no job called {}", quote(id))
          .in(workflow.file)
          .help("{}", offer_choices(id, known, "jobs"));
    }
    wanted.insert(job->id);
  }
  for (size_t i = order.size(); i-- > 0;) {
    if (!wanted.contains(order[i]->id)) continue;
    for (const auto& need : order[i]->needs) wanted.insert(need.text);
  }
  std::erase_if(order, [&](const Job* job) { return !wanted.contains(job->id); });
  return order;
}

std::vector<Cell> filter_cells(std::vector<Cell> cells, const MatrixFilter& filter) {
  Strings keys;
  for (const auto& [key, value] : filter) {
    if (any_has_key(cells, key)) keys.push_back(key);
  }
  for (const auto& key : keys) {
    std::erase_if(cells, [&](const Cell& cell) {
      return std::ranges::none_of(filter, [&](const auto& pair) {
        return equal_ignoring_case(pair.first, key) && has_value(cell, key, pair.second);
      });
    });
  }
  return cells;
}

bool has_key_of(const Cell& cell, const MatrixFilter& filter) {
  return std::ranges::any_of(filter, [&](const auto& pair) { return find_path(cell.matrix, pair.first); });
}

bool may_have_matrix(const Job& job) {
  return job.call || job.strategy["matrix"] || job.strategy.form == workflow::Form::expression;
}

Result<> check_filter(const std::vector<Cell>& cells, const MatrixFilter& filter, const Strings& skipped) {
  for (const auto& [key, wanted] : filter) {
    std::set<std::string> values;
    bool found = false;
    for (const auto& cell : cells) {
      const auto* value = find_path(cell.matrix, key);
      if (value && value->is_primitive()) values.insert(json::to_text(*value));
      found |= has_value(cell, key, wanted);
    }
    if (found) continue;
    if (!values.empty()) {
      return fail("no cell has {} for the matrix key {}", quote(wanted), quote(key))
          .help("the values of the key are {}", list_of({values.begin(), values.end()}));
    }
    std::set<std::string> paths;
    for (const auto& cell : cells) collect_paths(cell.matrix, "", paths);
    Strings help;
    if (!paths.empty() || skipped.empty())
      help.push_back(offer_choices(key, {paths.begin(), paths.end()}, "matrix keys"));
    if (!skipped.empty())
      help.push_back("the key may belong to a job that is skipped: " + join(skipped, ", "));
    return fail("no cell has a plain value for the matrix key {}", quote(key)).help("{}", join(help, "; "));
  }
  return {};
}

}  // namespace wheelmill::plan
