#include "workflow/schema/events.hpp"

#include <algorithm>

namespace wheelmill::workflow {

const std::vector<EventKind>& event_kinds() {
  constexpr std::string_view edits = "created edited deleted";
  constexpr std::string_view branches = "branches branches-ignore";
  constexpr std::string_view pull_filters = "branches branches-ignore paths paths-ignore";
  constexpr std::string_view pull_defaults = "opened synchronize reopened";
  constexpr std::string_view pull_activities =
      "opened synchronize reopened closed edited assigned unassigned labeled unlabeled locked unlocked "
      "converted_to_draft ready_for_review review_requested review_request_removed milestoned demilestoned "
      "enqueued dequeued auto_merge_enabled auto_merge_disabled stacked";
  static const std::vector<EventKind> kinds = {
      {"branch_protection_rule", edits},
      {"check_run", "completed created rerequested requested_action"},
      {"check_suite", "completed"},
      {"create"},
      {"delete"},
      {"deployment"},
      {"deployment_status"},
      {"discussion",
       "created edited deleted transferred pinned unpinned labeled unlabeled locked unlocked "
       "category_changed "
       "answered unanswered"},
      {"discussion_comment", edits},
      {"fork"},
      {"gollum"},
      {"image_version", "created ready deleted", "names versions"},
      {"issue_comment", edits},
      {"issues",
       "opened edited deleted transferred pinned unpinned closed reopened assigned unassigned labeled "
       "unlabeled "
       "locked unlocked milestoned demilestoned typed untyped field_added field_removed"},
      {"label", edits},
      {"member"},
      {"merge_group", "checks_requested", branches},
      {"milestone", "created closed opened edited deleted"},
      {"page_build"},
      {"project", "created closed reopened edited deleted"},
      {"project_card", "created moved converted edited deleted"},
      {"project_column", "created updated moved deleted"},
      {"public"},
      {"pull_request", pull_activities, pull_filters, pull_defaults},
      {"pull_request_comment", edits},
      {"pull_request_review", "submitted edited dismissed"},
      {"pull_request_review_comment", edits},
      {"pull_request_target", pull_activities, pull_filters, pull_defaults},
      {"push", "", "branches branches-ignore tags tags-ignore paths paths-ignore"},
      {"registry_package", "published updated"},
      {"release", "published unpublished created edited deleted prereleased released"},
      {"repository_dispatch", "", "types"},
      {"schedule"},
      {"status"},
      {"watch", "started"},
      {"workflow_call"},
      {"workflow_dispatch"},
      {"workflow_run", "completed requested in_progress", "workflows branches branches-ignore"},
  };
  return kinds;
}

const EventKind* find_event_kind(std::string_view name) {
  const auto found = std::ranges::find(event_kinds(), name, &EventKind::name);
  return found == event_kinds().end() ? nullptr : &*found;
}

}  // namespace wheelmill::workflow
