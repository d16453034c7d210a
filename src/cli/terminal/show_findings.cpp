#include "cli/terminal/show_findings.hpp"

#include "base/files.hpp"
#include "check/check.hpp"
#include "check/output/formats.hpp"
#include "cli/terminal/output.hpp"
#include "run/log/masker.hpp"

namespace wheelmill::cli {

std::optional<app::CheckSettings> check_settings_of(app::Preparation& prepared) {
  const auto& file = prepared.file;
  const auto own = value_or(prepared.definition.files(), join_path(file.root, run::project_settings_file));
  auto settings = app::read_check_settings(own, file.root, prepared.settings);
  if (settings) return std::move(*settings);
  settings.error().message = "the workflow is not checked: " + settings.error().message;
  prepared.report(settings.error(), "warning");
  return std::nullopt;
}

void show_findings(app::Preparation& prepared) {
  const auto& file = prepared.file;
  const auto settings = check_settings_of(prepared);
  if (!settings) return;
  auto options = settings->options_for(file.name);
  for (const auto& [label, backend] : prepared.options.runners.mapped) options.labels.push_back(label);

  check::Repository repository(file.root);
  auto report = prepared.replacements.applied().empty()
                    ? check::check_loaded(prepared.loaded, repository, options)
                    : check::check_workflow(file.name, prepared.loaded.text, repository, options);
  std::erase_if(report.findings, [](const check::Finding& finding) { return finding.is_from_reader; });
  if (report.findings.empty()) return;
  const auto masker = run::masker_of(prepared.options.secrets);
  print_to_stderr(masker.mask_pieces(check::format_text(report)));
}

}  // namespace wheelmill::cli
