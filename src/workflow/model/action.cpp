#include "workflow/model/action.hpp"

#include <algorithm>

#include "base/suggestions.hpp"
#include "workflow/model/steps.hpp"
#include "workflow/schema/schema.hpp"
#include "workflow/yaml/document.hpp"

namespace wheelmill::workflow {
namespace {

ActionInput build_input(Entry entry) {
  static const Strings known{"description", "required", "default", "deprecationmessage"};
  std::vector<Word> ignored;
  for (const auto& member : entry.value.entries) {
    if (std::ranges::count(known, to_lower(member.key.text)) == 0) ignored.push_back(word_of(member.key));
  }
  const auto& deprecation = entry.value["deprecationMessage"];
  return {.name = word_of(entry.key),
          .description = entry.value["description"].text,
          .required = equal_ignoring_case(entry.value["required"].text, "true"),
          .default_value = take(entry.value, "default"),
          .deprecation_message = deprecation ? std::optional(deprecation.text) : std::nullopt,
          .ignored_keys = std::move(ignored)};
}

std::optional<Hook> build_hook(Template& runs, std::string_view entry_key, std::string_view condition_key) {
  if (!runs[entry_key]) return std::nullopt;
  return Hook{.entry = runs[entry_key].text, .condition = take(runs, condition_key)};
}

// The other keys of `runs` determine the kind of action. Checks that `using` names the same kind.
void check_using(const Template& runs, const Strings& choices, Findings& findings) {
  const auto& kind = runs["using"];
  if (std::ranges::find(choices, to_lower(kind.text)) != choices.end()) return;
  auto failure = kind ? fail("`using` is {}, which does not match the other keys of `runs`", quote(kind.text))
                      : missing_key("using");
  findings.error(kind ? kind.span : runs.span,
                 std::move(failure).help("expected {}", list_of(choices, "or")));
}

decltype(Action::runs) build_runs(Template runs, Findings& findings) {
  if (runs["main"]) {
    check_using(runs, {"node12", "node16", "node20", "node24"}, findings);
    return NodeAction{.version = static_cast<int>(
                          parse_integer(replace_all(to_lower(runs["using"].text), "node", "")).value_or(0)),
                      .main = runs["main"].text,
                      .pre = build_hook(runs, "pre", "pre-if"),
                      .post = build_hook(runs, "post", "post-if")};
  }
  if (runs["image"]) {
    check_using(runs, {"docker"}, findings);
    return DockerAction{.image = runs["image"].text,
                        .entrypoint = runs["entrypoint"].text,
                        .args = take(runs, "args"),
                        .env = take(runs, "env"),
                        .pre = build_hook(runs, "pre-entrypoint", "pre-if"),
                        .post = build_hook(runs, "post-entrypoint", "post-if")};
  }
  if (runs["steps"]) check_using(runs, {"composite"}, findings);
  return CompositeAction{build_steps(take(runs, "steps"), findings)};
}

}  // namespace

LoadedAction load_action(const std::string& file, std::string_view bytes) {
  LoadedAction loaded;
  Findings findings(file, loaded);
  auto root = read_document(bytes, action_schema(), loaded.text, findings);
  auto& action = loaded.action;
  action = {.file = file,
            .name = root["name"].text,
            .description = root["description"].text,
            .runs = build_runs(take(root, "runs"), findings)};
  auto inputs = take(root, "inputs");
  for (auto& entry : inputs.entries) action.inputs.push_back(build_input(std::move(entry)));
  auto outputs = take(root, "outputs");
  for (auto& entry : outputs.entries) action.outputs.push_back(output_of(std::move(entry)));
  findings.finish();
  return loaded;
}

}  // namespace wheelmill::workflow
