// Fuzz targets for the parsers of workflows, expressions, patterns and workflow commands.
#include "base/glob.hpp"
#include "fuzz/target.hpp"
#include "json/json.hpp"
#include "plan/pattern.hpp"
#include "plan/plan.hpp"
#include "run/log/commands.hpp"
#include "run/log/masker.hpp"
#include "run/step/shell.hpp"
#include "workflow/model/action.hpp"

namespace wheelmill::fuzz {
namespace {

void expression(std::string_view text) {
  const auto tree = expr::parse(text, expr::allow_everything());
  if (!tree) return require(!render(tree.error(), text).empty());
  const json::Object matrix{{"a", json::Array{1, "b", json::Object{{"c", true}}}}};
  const auto value = expr::evaluate(*tree, {json::Object{{"matrix", matrix}}});
  if (value && value->is_primitive()) require(json::from_json(json::to_json(*value)).has_value());
}

void pattern(std::string_view text) {
  const auto [pattern, name] = split_first_line(text);
  plan::matches_pattern(pattern, name);
  require(plan::matches_pattern("**", name));
  if (const auto globs = parse_globs(pattern, "/w", "/h")) {
    search_roots(*globs);
    matches(*globs, "/w/" + std::string(name));
  }
}

void command(std::string_view text) {
  const auto [first, rest] = split_first_line(text);
  run::parse_command(first);
  best_effort(
      run::parse_assignments(run::decode_command_file(text), text.size() % 2 == 0,
                             [](const std::string& name, const std::string&) { require(!name.empty()); }));
  best_effort(run::make_script(first, rest, "/s"));
  run::Masker masker;
  masker.add(first);
  require(trim(first).empty() || masker.finds_secret(text));
  masker.mask(rest);
}

void workflow_file(std::string_view text) {
  workflow::load_action("action.yml", text);
  const auto loaded = workflow::load_workflow("w.yml", text);
  for (const auto& error : loaded.errors) require(!render(error, loaded.text).empty());
  if (loaded.errors.empty()) best_effort(plan::make_plan(loaded.workflow, {}));
}

}  // namespace

Targets targets() {
  return {
      {"expression", expression}, {"pattern", pattern}, {"command", command}, {"workflow", workflow_file}};
}

}  // namespace wheelmill::fuzz
