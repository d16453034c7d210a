#include "workflow/model/triggers.hpp"

#include <algorithm>

#include "base/suggestions.hpp"
#include "workflow/schema/cron.hpp"
#include "workflow/schema/events.hpp"
#include "workflow/schema/pattern_syntax.hpp"
#include "workflow/yaml/document.hpp"

namespace wheelmill::workflow {
namespace {

constexpr size_t max_dispatch_inputs = 25;

InputType input_type(std::string_view name) {
  if (name == "boolean") return InputType::boolean;
  if (name == "number") return InputType::number;
  if (name == "choice") return InputType::choice;
  if (name == "environment") return InputType::environment;
  return InputType::string;
}

void add_parameters(Trigger& trigger, Template source, Findings& findings) {
  auto inputs = take(source, "inputs");
  for (auto& entry : inputs.entries) {
    trigger.inputs.push_back({.name = word_of(entry.key),
                              .description = entry.value["description"].text,
                              .type = input_type(entry.value["type"].text),
                              .required = entry.value["required"].literal.boolean(),
                              .default_value = take(entry.value, "default"),
                              .options = words_of(entry.value["options"])});
  }
  if (trigger.event.text == "workflow_dispatch" && trigger.inputs.size() > max_dispatch_inputs) {
    findings.error(inputs.key_span,
                   fail("workflow_dispatch has {} inputs", trigger.inputs.size())
                       .help("GitHub allows at most {}; combine several inputs into one JSON input",
                             max_dispatch_inputs));
  }
  for (const auto& entry : source["secrets"].entries) {
    trigger.secrets.push_back({.name = word_of(entry.key),
                               .description = entry.value["description"].text,
                               .required = entry.value["required"].literal.boolean()});
  }
  auto outputs = take(source, "outputs");
  for (auto& entry : outputs.entries) trigger.outputs.push_back(output_of(std::move(entry)));
}

void add_schedules(Trigger& trigger, const Template& source, Findings& findings) {
  for (const auto& item : source.items) {
    if (item.form == Form::literal) findings.error(item.span, missing_key("cron"));
    const auto& cron = item["cron"];
    if (!cron) continue;
    if (auto valid = parse_cron(cron.text); !valid)
      findings.error(cron.span, Failure(valid.error()), Topic::schedule);
    const auto& timezone = item["timezone"];
    trigger.schedules.push_back(
        {.cron = word_of(cron), .timezone = timezone ? std::optional(word_of(timezone)) : std::nullopt});
  }
}

void warn_of_unknown_activities(const Trigger& trigger, Findings& findings) {
  const auto* types = find_filter(trigger, "types");
  const auto* kind = find_event_kind(trigger.event.text);
  if (!types || !kind || kind->activities.empty()) return;
  const auto words = split_words(kind->activities);
  const Strings known(words.begin(), words.end());
  for (const auto& type : types->values) {
    if (std::ranges::find(known, type.text) != known.end()) continue;
    findings.warning(type.span,
                     fail("{} has no activity type {}", kind->name, quote(type.text))
                         .help("{}", offer_choices(type.text, known, "types")),
                     Topic::event);
  }
}

void add_filters(Trigger& trigger, const Template& source, Findings& findings) {
  for (const auto& entry : source.entries) {
    if (auto values = words_of(entry.value); !values.empty()) {
      trigger.filters.push_back({.key = word_of(entry.key), .values = std::move(values)});
    } else if (entry.value.is_valid) {
      findings.warning(entry.key.span,
                       fail("the filter {} is empty", quote(entry.key.text))
                           .help("list the values to match, or remove the filter"),
                       Topic::event);
    }
  }
  for (const auto& filter : trigger.filters) {
    for (const auto& value : filter.values) {
      if (!holds_patterns(filter)) break;
      if (auto valid = check_pattern(value.text); !valid)
        findings.error(value.span, Failure(valid.error()), Topic::pattern);
    }
    const auto* opposite = find_filter(trigger, filter.key.text + "-ignore");
    if (!opposite) continue;
    findings.error(opposite->key.span,
                   fail(R"({0} has both "{1}" and "{1}-ignore")", trigger.event.text, filter.key.text)
                       .help(R"(keep "{}", and put "!" before each pattern to exclude)", filter.key.text),
                   Topic::event);
  }
  warn_of_unknown_activities(trigger, findings);
}

}  // namespace

std::vector<Trigger> build_triggers(Template on, Findings& findings) {
  std::vector<Trigger> triggers;
  for (auto& event : words_of(on)) triggers.push_back({.event = std::move(event)});
  for (auto& entry : on.entries) {
    auto& trigger = triggers.emplace_back(Trigger{.event = word_of(entry.key)});
    const auto& event = trigger.event.text;
    if (event == "workflow_dispatch" || event == "workflow_call") {
      add_parameters(trigger, std::move(entry.value), findings);
    } else if (event == "schedule") {
      add_schedules(trigger, entry.value, findings);
    } else {
      add_filters(trigger, entry.value, findings);
    }
  }
  if (on && triggers.empty() && findings.count() == 0) {
    findings.error(on.span, fail("the workflow has no event").help("add an event to `on`, such as \"push\""));
  }
  return triggers;
}

}  // namespace wheelmill::workflow
