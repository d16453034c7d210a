#include "workflow/model/model.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"

namespace wheelmill::workflow {
namespace {

template <class T, class Test>
const T* first_that(const std::vector<T>& items, Test test) {
  const auto found = std::ranges::find_if(items, test);
  return found == items.end() ? nullptr : &*found;
}

}  // namespace

const Job* find_job(const Workflow& workflow, std::string_view id) {
  return first_that(workflow.jobs, [&](const Job& job) { return equal_ignoring_case(job.id, id); });
}

const Trigger* find_trigger(const Workflow& workflow, std::string_view event) {
  return first_that(workflow.triggers, [&](const Trigger& trigger) { return trigger.event.text == event; });
}

const Filter* find_filter(const Trigger& trigger, std::string_view key) {
  return first_that(trigger.filters, [&](const Filter& filter) { return filter.key.text == key; });
}

std::vector<const Job*> job_order(const Workflow& workflow) {
  std::map<std::string_view, std::vector<const Job*>> dependants;
  std::map<const Job*, size_t> unmet;
  std::set<const Job*> ready;  // Ordered by address, which is the same as the order in the file.
  for (const auto& job : workflow.jobs) {
    unmet[&job] = job.needs.size();
    if (job.needs.empty()) ready.insert(&job);
    for (const auto& need : job.needs) dependants[need.text].push_back(&job);
  }
  std::vector<const Job*> order;
  while (!ready.empty()) {
    order.push_back(ready.extract(ready.begin()).value());
    for (const auto* dependant : dependants[order.back()->id]) {
      if (--unmet[dependant] == 0) ready.insert(dependant);
    }
  }
  return order;
}

}  // namespace wheelmill::workflow
