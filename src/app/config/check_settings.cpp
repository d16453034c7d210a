#include "app/config/check_settings.hpp"

#include "app/config/toml_file.hpp"
#include "check/rules.hpp"
#include "plan/pattern.hpp"
#include "run/prepare/replacements.hpp"
#include "wheel/audit/facts.hpp"

namespace wheelmill::app {
namespace {

// Accepts one string or a list of strings.
Result<> add_strings(const toml::node* node, Strings& into,
                     Result<> (*validate)(std::string_view) = nullptr) {
  if (node == nullptr) return {};
  if (const auto* items = node->as_array()) {
    for (const auto& item : *items) TRY(add_strings(&item, into, validate));
    return {};
  }
  into.push_back(TRY(text_of(*node)));
  return validate ? at(*node, validate(into.back())) : Result<>();
}

Result<> read_axis_names(const toml::node& node, check::AxisNames& axes) {
  const auto& table = *TRY(table_of(node, {"python", "torch", "cuda", "rocm", "arch"}));
  for (const auto& [key, names] : {std::pair{"python", &axes.python},
                                   {"torch", &axes.torch},
                                   {"cuda", &axes.cuda},
                                   {"rocm", &axes.rocm},
                                   {"arch", &axes.arch}}) {
    TRY(add_strings(table.get(key), *names));
  }
  return {};
}

Result<> read_check_table(const toml::node& node, CheckSettings& settings, std::string& facts_directory) {
  const auto& table = *TRY(table_of(node, {"ignore", "ignore_in", "labels", "facts", "axes"}));
  auto& options = settings.options;
  TRY(add_strings(table.get("ignore"), options.ignored, check::check_rule_id));
  TRY(add_strings(table.get("labels"), options.labels));
  options.labels_are_complete = table.contains("labels");
  if (const auto* axes = table.get("axes")) TRY(read_axis_names(*axes, options.axes));
  if (const auto* files = table.get("ignore_in")) {
    const auto* patterns = TRY(table_of(*files));
    for (const auto& [pattern, rules] : *patterns) {
      TRY(add_strings(&rules, settings.ignored_in.emplace_back(pattern.str(), Strings()).second,
                      check::check_rule_id));
    }
  }
  facts_directory = TRY(text_in(table, "facts"));
  return {};
}

}  // namespace

check::Options CheckSettings::options_for(std::string_view file) const {
  auto result = options;
  const auto name = file.substr(file.rfind('/') + 1);
  for (const auto& [pattern, rules] : ignored_in) {
    if (!plan::matches_pattern(pattern.substr(pattern.starts_with("./") ? 2 : 0),
                               pattern.contains('/') ? file : name))
      continue;
    result.ignored.insert(result.ignored.end(), rules.begin(), rules.end());
  }
  return result;
}

Result<> CheckSettings::replace_facts(const std::string& directory) {
  facts = std::make_shared<const wheel::Facts>(TRY(wheel::load_facts(directory)));
  options.facts = facts.get();
  return {};
}

Result<CheckSettings> read_check_settings(std::string_view text, const std::string& root,
                                          const Settings& user) {
  CheckSettings settings;
  for (const auto& [label, backend] : user.runners) settings.options.labels.push_back(label);
  if (text.empty()) return settings;
  std::string facts_directory;
  TRY(read_toml(run::project_settings_file, text, [&](const toml::table& tables) {
    const auto* table = tables.get("check");
    return table ? read_check_table(*table, settings, facts_directory) : Result<>();
  }));
  if (!facts_directory.empty()) TRY(settings.replace_facts(absolute_path(facts_directory, root)));
  return settings;
}

}  // namespace wheelmill::app
