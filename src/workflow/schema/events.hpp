// The events that can start a workflow, with their filters and activity types. The schema and the planner
// share this one table, so that they cannot disagree.
#pragma once

#include <string_view>
#include <vector>

namespace wheelmill::workflow {

// Each list is a string of space-separated words.
struct EventKind {
  std::string_view name;
  std::string_view activities;          // The valid values of `types`.
  std::string_view filters;             // An event that has activities also has the filter `types`.
  std::string_view default_activities;  // Used when `types` is omitted. Empty means all activities.
};

const std::vector<EventKind>& event_kinds();
// Returns null for an unknown event.
const EventKind* find_event_kind(std::string_view name);

}  // namespace wheelmill::workflow
