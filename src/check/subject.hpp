// Subject is the only argument of every rule. It holds the file being checked, and collects the rule's
// findings. Slow analyses are computed on first use and shared between rules.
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
        source(outline.loaded.text) {}

  const Outline& outline;
  const workflow::Workflow& workflow;
  const std::vector<JobView>& jobs;
  Repository& repository;
  const Options& options;
  SourceText source;

  // These two are computed on first use.
  const std::vector<Site>& sites();
  const std::vector<Trace>& traces();
  const wheel::Facts& facts() const { return options.facts ? *options.facts : wheel::shipped_facts(); }

  // Returns false if loading the file gave errors. Parts of the file may then be missing, so a rule should
  // not report that something is absent.
  bool is_valid() const { return outline.loaded.errors.empty(); }
  Span span_of(const Place& place);

  // The returned reference is valid until the next finding is reported.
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

// Merges findings from many cells, so that each mistake is reported once with a list of the affected cells.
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

// Returns text such as "the cell a (1)" or "6 cells: a (1), a (2), a (3), a (4) and 2 more". The traces must
// be in the order that trace_cells returns.
std::string name_cells(const std::vector<const Trace*>& traces);

}  // namespace wheelmill::check
