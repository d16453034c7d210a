#include "app/doctor/label_advice.hpp"

#include <algorithm>
#include <set>

#include "app/prepare/workflow_file.hpp"
#include "backend/labels.hpp"
#include "base/files.hpp"
#include "json/json.hpp"
#include "run/job/job.hpp"
#include "workflow/load.hpp"

namespace wheelmill::app {
namespace {

Result<Strings> workflows_to_read(const std::string& given) {
  const auto here = TRY(current_directory());
  if (!given.empty() && !is_directory(given)) return Strings{TRY(find_workflow_file(given, here)).path};
  const auto directory = root_around(normal_path(join_path(here, given))) + "/.github/workflows";
  Strings paths;
  for (const auto& name : yaml_names_in(directory)) paths.push_back(join_path(directory, name));
  return paths;
}

// Adds the runner labels that are known without an event. Inputs have their default values.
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

// Returns an empty string if no partition has such a GPU. A partition's GRES is a list of "gpu:TYPE:COUNT" or
// "gpu:COUNT".
std::string suggest_partition(const agent::GpuRequest& wish, const Strings& partitions) {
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
  return head +
         fmt::format("# These jobs would run on Linux on {}, which is not the system that the label names.\n",
                     arch) +
         (backend::means_windows(label) ? "# The back ends \"wine\" and \"ssh\" can run Windows jobs.\n"
                                        : "");
}

}  // namespace

Result<std::vector<LabelAdvice>> advise_on_labels(const std::string& given, const backend::Runners& runners,
                                                  const std::vector<agent::Gpu>& gpus,
                                                  const Strings& partitions, const Notify& notify) {
  std::set<std::string> labels;
  for (const auto& path : TRY(workflows_to_read(given))) {
    const auto loaded = workflow::load_workflow(file_name(path), TRY(read_file(path)));
    if (loaded.errors.empty()) add_labels(loaded.workflow, labels);
    if (!loaded.errors.empty())
      notify(render({path + " is invalid, and is skipped", "`wheelmill check` shows the errors"}, {},
                    "warning"));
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

}  // namespace wheelmill::app
