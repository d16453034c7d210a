// What a rule is given: the file to look at, and the means to report on it.
#pragma once

#include <optional>
#include <vector>

#include "base/suggestions.hpp"
#include "check/cells/trace.hpp"
#include "check/finding.hpp"
#include "check/options.hpp"
#include "check/outline.hpp"
#include "check/repository.hpp"
#include "check/rules.hpp"
#include "check/source_text.hpp"
#include "check/types/sites.hpp"
#include "wheel/audit/facts.hpp"

namespace wheelmill::check {

using workflow::Form;
using workflow::Template;

class Subject {
 public:
  Subject(const Outline& outline, Repository& repository, const Options& options)
      : outline(outline),
        workflow(outline.workflow),
        jobs(outline.jobs),
        repository(repository),
        options(options),
        source(outline.read.text) {}

  const Outline& outline;
  const workflow::Workflow& workflow;
  const std::vector<JobView>& jobs;
  Repository& repository;
  const Options& options;
  SourceText source;

  // These are worked out on first use.
  const std::vector<Site>& sites();
  const std::vector<Trace>& traces();
  const wheel::Facts& facts() const { return options.facts ? *options.facts : wheel::shipped_facts(); }

  // False when the reader found errors, and may have dropped what a rule would then miss.
  bool is_whole() const { return outline.read.errors.empty(); }
  Span span_of(const Place& place);

  // The result is good until the next report.
  Finding& report(Severity severity, Span span, Failure failure);
  Finding& error(Span span, Failure failure) { return report(Severity::error, span, std::move(failure)); }
  Finding& warning(Span span, Failure failure) { return report(Severity::warning, span, std::move(failure)); }

  void apply(const Rule& rule);
  std::vector<Finding> findings() && { return std::move(findings_); }

 private:
  std::string_view rule_;
  std::vector<Finding> findings_;
  std::optional<std::vector<Site>> sites_;
  std::optional<std::vector<Trace>> traces_;
};

// Gathers what is found in many cells, and reports each mistake once with the cells that have it.
class CellFindings {
 public:
  void add(const Trace& trace, Severity severity, const Place& place, Failure failure);
  void report(Subject& subject) const;

 private:
  struct Group {
    Severity severity;
    Place place;
    Error error;
    std::vector<const Trace*> traces;
  };
  std::map<std::tuple<Place, Severity, std::string>, Group> groups_;
};

// "the cell a (1)", or "5 cells: a (1), a (2), a (3) and 2 more". It takes traces in their order.
std::string name_cells(const std::vector<const Trace*>& traces);

}  // namespace wheelmill::check
