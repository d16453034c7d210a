// `wheelmill doctor`: what this machine can run, and how to give a workflow's labels a runner.
#include <algorithm>
#include <set>

#include "backend/labels.hpp"
#include "base/files.hpp"
#include "cli/doctor.hpp"
#include "cli/options/workflow_file.hpp"
#include "cli/terminal/waiting.hpp"
#include "json/json.hpp"
#include "report/terminal/table.hpp"
#include "run/job/job.hpp"
#include "workflow/load.hpp"

namespace wheelmill::cli {
namespace {

struct DoctorArguments {
  std::string workflow;
  bool json = false;
};

struct LabelAdvice {
  std::string label;
  std::string runner;      // Empty when it has none.
  std::string suggestion;  // Configuration.
};

Result<Strings> workflows_to_read(const std::string& given) {
  const auto here = TRY(current_directory());
  if (!given.empty() && !is_directory(given)) return Strings{TRY(find_workflow_file(given, here)).path};
  const auto directory = root_around(normal_path(join_path(here, given))) + "/.github/workflows";
  Strings paths;
  for (const auto& name : yaml_names_in(directory)) paths.push_back(join_path(directory, name));
  return paths;
}

// Those that can be known without an event. Inputs have their defaults.
void add_labels(const workflow::Workflow& workflow, std::set<std::string>& labels) {
  json::Object inputs;
  for (const auto& trigger : workflow.triggers) {
    for (const auto& input : trigger.inputs) inputs.set(input.name.text, input.default_value.text);
  }
  const expr::Scope scope{
      json::Object{{"github", json::Object{}}, {"inputs", std::move(inputs)}, {"vars", json::Object{}}}};
  for (const auto& job : workflow.jobs) {
    for (const auto& cell : plan::preview_job(job, scope).value_or(plan::Expansion{}).cells) {
      for (const auto& label : run::labels_of(cell)) {
        if (!label.empty() && !label.contains("${{")) labels.insert(to_lower(label));
      }
    }
  }
}

// Empty when no partition has such a GPU. Its GRES is a list of "gpu:TYPE:COUNT" or "gpu:COUNT".
std::string suggest_partition(const agent::GpuWish& wish, const Strings& partitions) {
  for (const auto& line : partitions) {
    const auto words = split(line, ' ');
    for (const auto resource : split(words.back(), ',')) {
      const auto parts = split(resource.substr(0, resource.find('(')), ':');
      const std::string type(parts.size() > 2 ? parts[1] : "");
      if (words.size() < 2 || parts[0] != "gpu" || !agent::is_model(type, wish.model)) continue;
      return fmt::format("backend = \"slurm\"\npartition = {}\ngpus = {}\n", json::to_json(words.front()),
                         wish.model.empty() ? "1" : fmt::format("{{ model = {} }}", json::to_json(type)));
    }
  }
  return {};
}

std::string suggest_runner(const std::string& label, const std::vector<agent::Gpu>& gpus,
                           const Strings& partitions, const std::string& arch) {
  auto head = fmt::format("[runners.{}]\nbackend = \"sandbox\"\n", json::to_json(label));
  if (const auto wish = backend::gpu_asked_by({label})) {
    if (std::ranges::any_of(gpus, [&](const auto& gpu) { return agent::fits(gpu, *wish); }))
      return head + "gpus = 1\n";
    if (const auto slurm = suggest_partition(*wish, partitions); !slurm.empty())
      return head.substr(0, head.find('\n') + 1) + slurm;
    if (gpus.empty())
      return head + "gpus = 0 # This machine has no GPU, so only steps that need none can pass.\n";
    return head + fmt::format("gpus = {{ model = {} }} # Not the {} that the label asks for.\n",
                              json::to_json(gpus.front().name), to_upper(wish->model));
  }
  const auto is_arm = label.contains("arm") || label.contains("aarch64");
  const bool is_foreign = label.contains("windows") || label.contains("macos") || (is_arm && arch != "ARM64");
  if (!is_foreign) return head;
  return head + fmt::format("# Its jobs would run on Linux on {}, which is not what it stands for.\n", arch) +
         (backend::means_windows(label) ? "# The back ends \"wine\" and \"ssh\" can give it Windows.\n" : "");
}

Result<std::vector<LabelAdvice>> advise_on_labels(const std::string& given, const backend::Runners& runners,
                                                  const std::vector<agent::Gpu>& gpus,
                                                  const Strings& partitions) {
  std::set<std::string> labels;
  for (const auto& path : TRY(workflows_to_read(given))) {
    const auto loaded = workflow::load_workflow(file_name(path), TRY(read_file(path)));
    if (loaded.errors.empty()) add_labels(loaded.workflow, labels);
    if (!loaded.errors.empty())
      print_to_stderr(
          render({path + " is invalid, and is left out", "`wheelmill check` says why"}, {}, "warning"));
  }
  std::vector<LabelAdvice> advice;
  for (const auto& label : labels) {
    const auto runner = backend::choose_runner(runners, {label});
    advice.push_back({label,
                      !runner                ? ""
                      : runner->name.empty() ? "this machine"
                                             : runner->name,
                      runner ? "" : suggest_runner(label, gpus, partitions, runners.arch)});
  }
  return advice;
}

std::string doctor_text(const std::vector<Examined>& found, const std::vector<LabelAdvice>& advice,
                        const std::string& file) {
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
  if (!rows.empty()) text += "\nThe workflows' labels:\n" + report::format_table(rows);
  return suggestions.empty()
             ? text
             : text + fmt::format("\nTo run their jobs here, add to {}:\n{}", file, suggestions);
}

json::Value doctor_json(const std::vector<Examined>& found, const std::vector<LabelAdvice>& advice,
                        const std::vector<agent::Gpu>& gpus) {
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
  const auto settings = TRY(load_settings());
  const auto options = TRY(make_run_options({}, settings));
  auto wait = waiting_for("the GPU driver and Slurm to answer");
  const auto gpus = agent::find_gpus();
  const auto partitions = slurm_partitions();
  wait = {};
  const auto advice =
      TRY(advise_on_labels(arguments.workflow, options.runners, gpus, partitions.value_or(Strings{})));
  const auto found = examine_machine(settings, options, gpus, partitions);
  TRY(arguments.json ? print_json(doctor_json(found, advice, gpus))
                     : print(doctor_text(found, advice, settings.file)));
  return std::ranges::count(found, "broken", &Examined::state) > 0 ? exit_failure : exit_success;
}

}  // namespace

Command doctor_command() {
  const auto arguments = std::make_shared<DoctorArguments>();
  return {"doctor",
          "Show what this machine can run, and how to mend it",
          {{"workflow", "FILE", "Whose labels to look at; by default all of the repository's workflows",
            &arguments->workflow},
           {"--json", "", "Print one JSON document", &arguments->json}},
          [arguments] { return run_doctor(*arguments); }};
}

}  // namespace wheelmill::cli
