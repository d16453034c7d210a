#include "app/config/project_settings.hpp"

#include "app/config/toml_file.hpp"

namespace wheelmill::app {
namespace {

Result<size_t> step_index_in(const toml::table& table) {
  const auto* index = table.get("index");
  if (index == nullptr) return 0;
  if (index->is_integer() && index->as_integer()->get() >= 1) return index->as_integer()->get();
  return fail("expected a step's number, counted from 1").at(span_of(index->source()));
}

Result<run::Replacement> read_replacement(const toml::node& node) {
  const auto& table = *TRY(
      table_of(node, {"workflow", "job", "id", "name", "uses", "index", "skip", "run", "shell", "reason"}));
  run::Replacement rule{.span = span_of(node.source())};
  rule.job = TRY(text_of(*TRY(member(table, "job"))));
  for (const auto& [key, text] : {std::pair{"workflow", &rule.workflow},
                                  {"id", &rule.id},
                                  {"name", &rule.name},
                                  {"uses", &rule.uses},
                                  {"run", &rule.script},
                                  {"shell", &rule.shell},
                                  {"reason", &rule.reason}}) {
    *text = TRY(text_in(table, key));
    if (table.contains(key) && trim(*text).empty())
      return fail("`{}` is empty", key).at(span_of(table.get(key)->source()));
  }
  rule.index = TRY(step_index_in(table));
  rule.skip = TRY(flag_in(table, "skip"));
  if (rule.skip == table.contains("run"))
    return fail("a replacement needs either `run` or `skip = true`").at(rule.span);
  if (rule.means_job() && !rule.skip) {
    return fail("this replacement names no step").at(rule.span).help("add `id`, `name`, `uses` or `index`");
  }
  return rule;
}

}  // namespace

Result<> read_replacements(std::string_view text, run::Replacements& replacements) {
  return read_toml(run::project_settings_file, text, [&](const toml::table& root) -> Result<> {
    for (const char* key : {"runners", "containers", "mounts", "mirrors", "aliases", "cache", "runs"}) {
      if (!root.contains(key)) continue;
      return fail("a repository cannot set \"{}\"", key)
          .at(span_of(root.get(key)->source()))
          .help("move this setting to your own ~/.config/wheelmill/config.toml");
    }
    TRY(table_of(root, {"check", "replace"}));
    if (!root.contains("replace")) return {};
    for (const auto& item : *TRY(tables_of(*root.get("replace"), "replace")))
      replacements.add(TRY(read_replacement(item)));
    return {};
  });
}

}  // namespace wheelmill::app
