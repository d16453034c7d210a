#include "plan/event.hpp"

#include <algorithm>

#include "base/suggestions.hpp"
#include "plan/pattern.hpp"
#include "workflow/schema/events.hpp"

namespace wheelmill::plan {
namespace {

using workflow::Filter;
using workflow::Trigger;

constexpr std::string_view branch_prefix = "refs/heads/";
constexpr std::string_view tag_prefix = "refs/tags/";

Strings texts_of(const Filter& filter) {
  Strings texts;
  for (const auto& value : filter.values) texts.push_back(value.text);
  return texts;
}

// Finds the filter `key` or `key-ignore`. A trigger has at most one of the two.
const Filter* find_either(const Trigger& trigger, const std::string& key) {
  const auto* filter = find_filter(trigger, key);
  return filter ? filter : find_filter(trigger, key + "-ignore");
}

bool passes(const Filter& filter, std::string_view text) {
  return matches_patterns(filter.values, text) != filter.key.text.ends_with("-ignore");
}

Failure refused_by(const Filter& filter, const Trigger& trigger, std::string_view what) {
  return fail("{} does not start this workflow for {}: its `{}` filter is {}", trigger.event.text, what,
              filter.key.text, list_of(texts_of(filter)))
      .at(filter.key.span);
}

Result<> check_ref(const Trigger& trigger, const EventRequest& request) {
  const bool is_push = trigger.event.text == "push";
  const bool has_base = !is_push && trigger.event.text != "workflow_run" && !request.base_branch.empty();
  std::string_view name = has_base ? request.base_branch : request.ref;
  const bool is_tag = name.starts_with(tag_prefix);
  if (is_tag || name.starts_with(branch_prefix))
    name.remove_prefix((is_tag ? tag_prefix : branch_prefix).size());

  // A trigger that filters only branches never runs for tags, and the other way round.
  const auto* own = find_either(trigger, is_tag ? "tags" : "branches");
  const auto* other = find_either(trigger, is_tag ? "branches" : "tags");
  if (own ? passes(*own, name) : !other) return {};
  return refused_by(own ? *own : *other, trigger,
                    fmt::format("the {} {}", is_tag ? "tag" : "branch", quote(name)))
      .help("choose another branch or tag with {}, or omit --event to ignore the filters",
            has_base ? "--base" : "--ref");
}

Result<> check_paths(const Trigger& trigger, const EventRequest& request) {
  const auto* filter = find_either(trigger, "paths");
  // GitHub ignores path filters when a tag is pushed.
  if (!filter || !request.changed_files || request.ref.starts_with(tag_prefix)) return {};
  const auto& files = *request.changed_files;
  if (std::ranges::any_of(files, [&](const std::string& file) { return passes(*filter, file); })) return {};
  return refused_by(*filter, trigger, count_of(files.size(), "changed file"))
      .help("omit --event to ignore the filters");
}

// Returns an empty list if the event has no activities, or accepts any activity.
Strings accepted_activities(const Trigger& trigger) {
  if (const auto* types = find_filter(trigger, "types")) return texts_of(*types);
  const auto* kind = workflow::find_event_kind(trigger.event.text);
  if (!kind) return {};
  const auto words =
      split_words(kind->default_activities.empty() ? kind->activities : kind->default_activities);
  return {words.begin(), words.end()};
}

Result<> check_activity(const Trigger& trigger, const EventRequest& request) {
  const auto accepted = accepted_activities(trigger);
  if (!request.activity.empty() && accepted.empty() && trigger.event.text != "repository_dispatch") {
    return fail("the event {} has no activity types", trigger.event.text).at(trigger.event.span);
  }
  if (request.activity.empty() || accepted.empty() ||
      std::ranges::find(accepted, request.activity) != accepted.end()) {
    return {};
  }
  return fail("{} does not start this workflow for the activity {}", trigger.event.text,
              quote(request.activity))
      .at(trigger.event.span)
      .help("{}", offer_choices(request.activity, accepted, "accepted activities"));
}

Result<> check_filters(const Trigger& trigger, const EventRequest& request) {
  TRY(check_activity(trigger, request));
  TRY(check_ref(trigger, request));
  return check_paths(trigger, request);
}

// Ranks the triggers when the user names no event; the lowest rank wins. The first preference is an event
// that can start with exactly the given inputs. The second is an event that needs the least invented payload,
// and best of those is an event that GitHub would really start for this ref.
int rank(const Trigger& trigger, const EventRequest& request) {
  size_t known = 0;
  bool lacks_input = false;
  for (const auto& input : trigger.inputs) {
    const bool given = std::ranges::any_of(
        request.inputs, [&](const auto& pair) { return equal_ignoring_case(pair.first, input.name.text); });
    known += given ? 1 : 0;
    lacks_input |= input.required && !input.default_value && !given;
  }
  const int penalty =
      (known < request.inputs.size() ? (trigger.inputs.empty() ? 40 : 20) : 0) + (lacks_input ? 10 : 0);
  const auto& name = trigger.event.text;
  if (name == "push") return penalty + (check_ref(trigger, request) ? 0 : 3);
  if (request.ref.starts_with(tag_prefix) && (name == "release" || name == "create")) return penalty + 1;
  if (name == "workflow_dispatch") return penalty + 2;
  return penalty + (name == "workflow_call" ? 5 : 4);
}

Result<const Trigger*> choose_trigger(const workflow::Workflow& workflow, const EventRequest& request) {
  if (workflow.triggers.empty()) return fail("the workflow has no event").help("add an event to `on`");
  if (request.name.empty()) {
    return &*std::ranges::min_element(workflow.triggers, {},
                                      [&](const Trigger& trigger) { return rank(trigger, request); });
  }
  if (const auto* trigger = find_trigger(workflow, request.name)) {
    TRY(check_filters(*trigger, request));
    return trigger;
  }
  Strings events;
  for (const auto& trigger : workflow.triggers) events.push_back(trigger.event.text);
  return fail("the event {} does not start this workflow", quote(request.name))
      .at(workflow.triggers[0].event.span)
      .help("{}", offer_choices(request.name, events, "accepted events"));
}

}  // namespace

Result<Event> choose_event(const workflow::Workflow& workflow, const EventRequest& request) {
  const auto trigger = choose_trigger(workflow, request);
  if (!trigger) return Failure(trigger.error()).in(workflow.file);
  const auto activities = accepted_activities(**trigger);
  return Event{.name = (*trigger)->event.text,
               .activity = request.activity.empty() && !activities.empty() ? activities[0] : request.activity,
               .trigger = *trigger};
}

}  // namespace wheelmill::plan
