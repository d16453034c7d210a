// The events that can start a workflow, with the filters and activity types of each.
#pragma once

#include <string_view>
#include <vector>

namespace wheelmill::workflow {

// The lists are words with spaces between them.
struct EventKind {
  std::string_view name;
  std::string_view activities;          // What `types` may list.
  std::string_view filters;             // An event with activities has `types` as well.
  std::string_view default_activities;  // Those that count when there is no `types`; if empty, all do.
};

const std::vector<EventKind>& event_kinds();
// Null for a name that is no event.
const EventKind* find_event_kind(std::string_view name);

}  // namespace wheelmill::workflow
