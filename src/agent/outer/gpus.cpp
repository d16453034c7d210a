#include "agent/outer/gpus.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include "base/files.hpp"
#include "base/process.hpp"

namespace wheelmill::agent {
namespace {

// "9.0a" and "sm_90" become "90".
std::string plain_arch(std::string_view arch) {
  auto text = to_lower(arch);
  if (!text.starts_with("gfx")) std::erase_if(text, [](unsigned char c) { return std::isdigit(c) == 0; });
  return text;
}

std::vector<Gpu> find_nvidia_gpus() {
  if (!file_info("/dev/nvidiactl")) return {};
  const auto ask = [](Strings arguments) {
    arguments.insert(arguments.begin(), "nvidia-smi");
    return capture({std::move(arguments)}).value_or(Captured{}).output;
  };
  auto gpus = parse_nvidia_gpus(
      ask({"--query-gpu=uuid,compute_cap,memory.total,name", "--format=csv,noheader,nounits"}),
      ask({"--query"}));
  // Slurm hands out a part of a GPU by naming it in this variable.
  if (environment_value("CUDA_VISIBLE_DEVICES").contains("MIG-"))
    std::ranges::move(parse_mig_instances(ask({"--list-gpus"}), gpus), std::back_inserter(gpus));
  return gpus;
}

// Each item in CUDA_VISIBLE_DEVICES or ROCR_VISIBLE_DEVICES is an index or a prefix of a GPU id.
bool is_visible(const Gpu& gpu, const StringMap& environment) {
  const auto list =
      environment.find(gpu.vendor == Vendor::nvidia ? "CUDA_VISIBLE_DEVICES" : "ROCR_VISIBLE_DEVICES");
  return list == environment.end() ||
         std::ranges::any_of(split(list->second, ','), [&](std::string_view item) {
           item = trim(item);
           if (gpu.is_mig_instance()) return item == gpu.id;
           return parse_integer(item) == gpu.index || (item.starts_with("GPU-") && gpu.id.starts_with(item));
         });
}

bool any_from(const std::vector<Gpu>& gpus, Vendor vendor) {
  return std::ranges::count(gpus, vendor, &Gpu::vendor) > 0;
}

}  // namespace

std::vector<Gpu> parse_nvidia_gpus(std::string_view table, std::string_view report) {
  StringMap minors;
  std::string id;
  for (const auto line : split_lines(report)) {
    const auto parts = split(line, ':');
    if (parts.size() != 2) continue;
    if (trim(parts[0]) == "GPU UUID") id = trim(parts[1]);
    if (trim(parts[0]) == "Minor Number" && parse_integer(trim(parts[1]))) minors[id] = trim(parts[1]);
  }
  std::vector<Gpu> gpus;
  for (const auto line : split_lines(table)) {
    const auto fields = split(line, ',');
    if (fields.size() < 4 || !trim(fields[0]).starts_with("GPU-")) continue;
    const auto index = static_cast<int>(gpus.size());
    const auto mebibytes = static_cast<uint64_t>(parse_integer(trim(fields[2])).value_or(0));
    gpus.push_back({Vendor::nvidia, index, std::string(trim(fields[0])), std::string(trim(fields[3])),
                    std::string(trim(fields[1])), mebibytes << 20,
                    "/dev/nvidia" + value_or(minors, trim(fields[0]), std::to_string(index))});
  }
  return gpus;
}

std::vector<Gpu> parse_mig_instances(std::string_view listing, const std::vector<Gpu>& gpus) {
  // "GPU 0: NVIDIA A100 (UUID: GPU-5d5b)", and under it "  MIG 1g.5gb  Device  0: (UUID: MIG-c6d4)".
  std::vector<Gpu> instances;
  auto parent = gpus.end();
  for (const auto line : split_lines(listing)) {
    const auto words = split_words(line);
    if (words.size() < 4 || !words.back().ends_with(')')) continue;
    const auto id = words.back().substr(0, words.back().size() - 1);
    if (words[0] == "GPU") parent = std::ranges::find(gpus, id, &Gpu::id);
    if (words[0] != "MIG" || parent == gpus.end()) continue;
    auto& instance = instances.emplace_back(*parent);
    instance.id = id;
    instance.name += fmt::format(" MIG {}", words[1]);
  }
  return instances;
}

std::vector<Gpu> read_amd_gpus(const std::string& sys) {
  std::vector<Gpu> gpus;
  const auto nodes = sys + "/class/kfd/kfd/topology/nodes";
  for (int node = 0; is_directory(fmt::format("{}/{}", nodes, node)); ++node) {
    StringMap properties;
    const auto text = read_file(fmt::format("{}/{}/properties", nodes, node)).value_or("");
    for (const auto line : split_lines(text)) {
      if (const auto words = split_words(line); words.size() == 2) properties.emplace(words[0], words[1]);
    }
    // A CPU node has no gfx version. The version 90010 means gfx90a.
    const auto version = parse_integer(value_or(properties, "gfx_target_version")).value_or(0);
    if (version <= 0) continue;
    const auto render = "renderD" + value_or(properties, "drm_render_minor");
    const auto about = [&](const char* file) {
      return std::string(
          trim(read_file(fmt::format("{}/class/drm/{}/device/{}", sys, render, file)).value_or("")));
    };
    const auto arch = fmt::format("gfx{}{:x}{:x}", version / 10000, version / 100 % 100, version % 100);
    const auto id = about("unique_id");
    const auto product = about("product_name");
    gpus.push_back({Vendor::amd, static_cast<int>(gpus.size()), id.empty() ? render : "GPU-" + id,
                    product.empty() ? "AMD " + arch : product, arch,
                    static_cast<uint64_t>(parse_integer(about("mem_info_vram_total")).value_or(0)),
                    "/dev/dri/" + render});
  }
  return gpus;
}

std::vector<Gpu> find_gpus() {
  auto gpus = find_nvidia_gpus();
  if (file_info("/dev/kfd")) std::ranges::move(read_amd_gpus("/sys"), std::back_inserter(gpus));
  const auto environment = current_environment();
  std::erase_if(gpus,
                [&](const Gpu& gpu) { return !file_info(gpu.device) || !is_visible(gpu, environment); });
  return gpus;
}

Strings words_of_name(std::string_view name) {
  auto text = to_lower(name);
  std::ranges::replace_if(text, [](unsigned char c) { return std::isalnum(c) == 0; }, ' ');
  const auto words = split_words(text);
  return {words.begin(), words.end()};
}

bool is_model(std::string_view name, std::string_view model) {
  const auto words = words_of_name(name);
  return std::ranges::all_of(words_of_name(model), [&](const std::string& word) {
    // "MI300" is commonly used for the MI300X, so it matches. But "A10" must not match the A10G.
    return std::ranges::count(words, word) > 0 ||
           (word.starts_with("mi") && std::ranges::count(words, word + "x") > 0);
  });
}

bool fits(const Gpu& gpu, const GpuRequest& wish) {
  return is_model(gpu.name + " " + gpu.arch, wish.model) &&
         (wish.arch.empty() || plain_arch(wish.arch) == plain_arch(gpu.arch));
}

std::string describe_gpus(const Strings& names) {
  Strings parts;
  for (const auto& name : std::set(names.begin(), names.end())) {
    const auto count = std::ranges::count(names, name);
    parts.push_back(count == 1 ? name : fmt::format("{} x {}", count, name));
  }
  return parts.empty() ? "no GPU" : join(parts, " and ");
}

Strings names_of(const std::vector<Gpu>& gpus) {
  Strings names;
  names.reserve(gpus.size());
  for (const auto& gpu : gpus) names.push_back(fmt::format("{} ({})", gpu.name, gpu.arch));
  return names;
}

std::string cdi_name(const Gpu& gpu, const Strings& directories) {
  std::string specifications;
  for (const auto& directory : directories) {
    for (const auto& name : list_directory(directory).value_or(Strings{}))
      specifications += read_file(join_path(directory, name)).value_or("");
  }
  const bool lacks_id = specifications.contains("nvidia.com/gpu") && !specifications.contains(gpu.id);
  return "nvidia.com/gpu=" + (lacks_id && !gpu.is_mig_instance() ? std::to_string(gpu.index) : gpu.id);
}

Strings device_nodes(const std::vector<Gpu>& gpus) {
  Strings nodes;
  nodes.reserve(gpus.size());
  for (const auto& gpu : gpus) nodes.push_back(gpu.device);
  if (any_from(gpus, Vendor::amd)) nodes.emplace_back("/dev/kfd");
  if (!any_from(gpus, Vendor::nvidia)) return nodes;
  for (const auto& name : list_directory("/dev").value_or(Strings{})) {
    if (name == "nvidiactl" || name.starts_with("nvidia-")) nodes.push_back("/dev/" + name);
  }
  return nodes;
}

StringMap visibility_variables(const std::vector<Gpu>& gpus) {
  Strings nvidia;
  Strings amd;
  for (const auto& gpu : gpus) {
    if (gpu.vendor == Vendor::nvidia) nvidia.push_back(gpu.id);
    if (gpu.vendor == Vendor::amd) amd.push_back(std::to_string(gpu.index));
  }
  // ROCm also reads CUDA_VISIBLE_DEVICES, as indexes into the GPUs that ROCR_VISIBLE_DEVICES selects.
  if (nvidia.empty()) {
    for (size_t i = 0; i < amd.size(); ++i) nvidia.push_back(std::to_string(i));
  }
  return {{"CUDA_VISIBLE_DEVICES", join(nvidia, ",")}, {"ROCR_VISIBLE_DEVICES", join(amd, ",")}};
}

Strings driver_directories(const std::vector<Gpu>& gpus) {
  Strings directories;
  const auto path = any_from(gpus, Vendor::nvidia) ? environment_value("LD_LIBRARY_PATH") : "";
  for (const auto directory : split(path, ':')) {
    if (directory.starts_with('/') && is_file(join_path(directory, "libcuda.so.1")))
      directories.emplace_back(directory);
  }
  return directories;
}

}  // namespace wheelmill::agent
