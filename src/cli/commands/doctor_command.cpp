// `wheelmill doctor`: shows what this machine can run, and suggests runners for the workflows' runner labels.
#include <algorithm>

#include "app/doctor/doctor.hpp"
#include "app/doctor/label_advice.hpp"
#include "base/process.hpp"
#include "cli/options/command.hpp"
#include "cli/options/remote_options.hpp"
#include "cli/terminal/output.hpp"
#include "report/terminal/table.hpp"

namespace wheelmill::cli {
namespace {

struct DoctorArguments {
  std::string workflow;
  bool json = false;
  remote::Choice remote;
};

std::string doctor_text(const std::vector<app::DoctorCheck>& found,
                        const std::vector<app::LabelAdvice>& advice, const std::string& file) {
  std::vector<Strings> rows;
  for (const auto& [subject, state, detail, help] : found) {
    rows.push_back({subject, state, detail});
    if (!help.empty()) rows.push_back({"", "", "help: " + help});
  }
  auto text = "This machine:\n" + report::format_table(rows);
  rows.clear();
  std::string suggestions;
  for (const auto& [label, runner, suggestion] : advice) {
    rows.push_back({label, runner.empty() ? "no runner" : runner});
    if (!suggestion.empty()) suggestions += "\n" + suggestion;
  }
  if (!rows.empty()) text += "\nThe workflows' runner labels:\n" + report::format_table(rows);
  return suggestions.empty()
             ? text
             : text + fmt::format("\nTo run their jobs here, add to {}:\n{}", file, suggestions);
}

json::Value doctor_json(const std::vector<app::DoctorCheck>& found,
                        const std::vector<app::LabelAdvice>& advice, const std::vector<agent::Gpu>& gpus) {
  const auto or_null = [](const std::string& text) { return text.empty() ? json::Value() : text; };
  json::Array checks;
  for (const auto& [subject, state, detail, help] : found)
    checks.emplace_back(
        json::Object{{"subject", subject}, {"state", state}, {"detail", detail}, {"help", help}});
  json::Array devices;
  for (const auto& gpu : gpus)
    devices.emplace_back(
        json::Object{{"id", gpu.id}, {"name", gpu.name}, {"arch", gpu.arch}, {"memory", gpu.memory_bytes}});
  json::Array labels;
  for (const auto& [label, runner, suggestion] : advice)
    labels.emplace_back(
        json::Object{{"label", label}, {"runner", or_null(runner)}, {"suggestion", or_null(suggestion)}});
  return json::Object{
      {"checks", std::move(checks)}, {"gpus", std::move(devices)}, {"labels", std::move(labels)}};
}

Result<int> run_doctor(const DoctorArguments& arguments) {
  const auto settings = TRY(app::load_settings());
  const auto options = TRY(app::make_run_options({}, settings));
  const auto store = TRY(remote::choose(arguments.remote, current_environment(), settings.remote));
  auto wait = waiting_for("the GPU driver and Slurm to answer");
  const auto gpus = agent::find_gpus();
  const auto partitions = app::slurm_partitions();
  wait = {};
  const auto advice = TRY(app::advise_on_labels(arguments.workflow, options.runners, gpus,
                                                partitions.value_or(Strings{}), print_to_stderr));
  auto found = app::examine_machine(settings, options, gpus, partitions, print_to_stderr);
  wait = waiting_for("the remote store to answer");
  found.push_back(app::examine_remote_store(store));
  wait = {};
  TRY(arguments.json ? print_json(doctor_json(found, advice, gpus))
                     : print(doctor_text(found, advice, settings.file)));
  return std::ranges::count(found, "broken", &app::DoctorCheck::state) > 0 ? exit_failure : exit_success;
}

}  // namespace

Command doctor_command() {
  const auto arguments = std::make_shared<DoctorArguments>();
  auto options = remote_options(arguments->remote);
  options.insert(options.begin(),
                 {{"workflow", "FILE",
                   "The workflow whose runner labels to check; by default all workflows of the repository",
                   &arguments->workflow},
                  {"--json", "", "Print JSON", &arguments->json}});
  return {
      .name = "doctor",
      .description = "Check what this machine can run, and suggest fixes",
      .options = std::move(options),
      .examples = {{"Check this machine, and the runner labels of this repository's workflows", ""}},
      .run = [arguments] { return run_doctor(*arguments); },
  };
}

}  // namespace wheelmill::cli
