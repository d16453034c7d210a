#include "check/subject.hpp"

#include <algorithm>

namespace wheelmill::check {

const std::vector<Site>& Subject::sites() {
  if (!sites_) sites_ = find_sites(outline, repository);
  return *sites_;
}

const std::vector<Trace>& Subject::traces() {
  if (!traces_) traces_ = trace_cells(outline, repository);
  return *traces_;
}

Span Subject::span_of(const Place& place) {
  return place.script ? source.locate(*place.script, place.offset, place.length) : place.span();
}

Finding& Subject::report(Severity severity, Span span, Failure failure) {
  auto error = std::move(failure).error();
  return findings_.emplace_back(
      Finding{rule_, severity, span, std::move(error.message), std::move(error.help)});
}

void Subject::apply(const Rule& rule) {
  rule_ = rule.id;
  rule.check(*this);
}

void CellFindings::add(const Trace& trace, Severity severity, const Place& place, Failure failure) {
  auto error = std::move(failure).error();
  const auto group =
      groups_.try_emplace({place, severity, error.message}, Group{severity, place, error}).first;
  group->second.traces.push_back(&trace);
}

void CellFindings::report(Subject& subject) const {
  for (const auto& [key, group] : groups_) {
    auto error = group.error;
    const auto& matrix = group.traces[0]->cell->matrix;
    if (matrix && matrix->is(json::Kind::object)) error.message += ", in " + name_cells(group.traces);
    subject.report(group.severity, subject.span_of(group.place), Failure(std::move(error)));
  }
}

std::string name_cells(const std::vector<const Trace*>& traces) {
  constexpr size_t max_named_cells = 4;
  Strings names;
  size_t count = 0;
  const Cell* last = nullptr;
  for (const auto* trace : traces) {
    if (std::exchange(last, trace->cell) == trace->cell) continue;
    if (++count <= max_named_cells) names.push_back(name_of(*trace->job, *trace->cell));
  }
  const bool has_matrix =
      std::ranges::any_of(traces, [](const Trace* trace) { return trace->cell->matrix != json::Value(); });
  if (count == 1) return "the cell " + names[0];
  const auto end = count > max_named_cells ? fmt::format("{} more", count - max_named_cells) : names.back();
  if (count <= max_named_cells) names.pop_back();
  return fmt::format("{} {}: {} and {}", count, has_matrix ? "cells" : "jobs", join(names, ", "), end);
}

}  // namespace wheelmill::check
