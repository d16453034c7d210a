// Looks in the same places as the built-in setup-python and cuda-toolkit, but from outside a job.
#include <algorithm>

#include "agent/isolation/toolchains.hpp"
#include "agent/outer/cache_directory.hpp"
#include "app/preflight/cell_checks.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "wheel/audit/facts.hpp"

namespace wheelmill::app {
namespace {

// conda-forge has no nvcc that is older.
constexpr int oldest_installable_cuda = 12;

bool can_install(const ExaminedCell& cell, std::string_view installers) {
  const auto path = environment_value("PATH");
  return !cell.prepared.options.job_spec.offline &&
         std::ranges::any_of(split_words(installers),
                             [&](auto name) { return find_program(name, path).has_value(); });
}

std::string tools_directory(const ExaminedCell& cell) {
  return agent::CacheDirectory{cell.prepared.settings.cache_directory}.tools();
}

bool has_python(const ExaminedCell& cell, const std::string& release) {
  auto& own = cell.cache.python_prefixes;
  if (!own) own = agent::find_toolchains(current_environment()).python_prefixes;
  auto prefixes = *own;
  for (const auto& directory : agent::subdirectories(tools_directory(cell) + "/python"))
    prefixes.push_back(join_path(directory, read_file(directory + "/prefix").value_or("")));
  return std::ranges::any_of(prefixes, [&](const std::string& prefix) {
    return std::ranges::any_of(Strings{"", "m", "t"}, [&](const std::string& abi) {
      return is_file(fmt::format("{}/include/python{}{}/patchlevel.h", prefix, release, abi));
    });
  });
}

void check_python(ExaminedCell& cell, const check::CellStep& step) {
  const auto wanted = value_or(step.inputs, "python-version");
  // A range or a list of versions is left to the action.
  if (wanted.find_first_not_of("0123456789.t") != std::string::npos) return;
  const auto version = wheel::parse_minor_version(wanted);
  if (!version || can_install(cell, "uv micromamba mamba conda") || has_python(cell, version->text())) return;
  cell.add("toolchain", true, step,
           fail("this machine has no Python {} with its headers", version->text())
               .help("install it, or put uv or micromamba on your PATH and run once without --offline"));
}

// This starts nvcc outside the sandbox, so it must not look in a CUDA_HOME that the workflow has set.
bool has_cuda(const ExaminedCell& cell, const std::string& release) {
  if (is_file(fmt::format("{}/cuda/{}/bin/nvcc", tools_directory(cell), release))) return true;
  const auto& given = cell.prepared.options.environment;
  const auto directories = fmt::format(
      "{}/bin:{}/bin:{}:/usr/local/cuda-{}/bin:/usr/local/cuda/bin:/opt/cuda/bin",
      value_or(given, "CUDA_HOME"), value_or(given, "CUDA_PATH"), environment_value("PATH"), release);
  return std::ranges::any_of(split(directories, ':'), [&](std::string_view directory) {
    const auto nvcc = real_path(join_path(directory, "nvcc")).value_or("");
    if (!directory.starts_with('/') || nvcc.empty() || nvcc.starts_with("/usr/bin/")) return false;
    const auto [entry, is_new] = cell.cache.nvcc_versions.try_emplace(nvcc);
    if (is_new) entry->second = capture({{nvcc, "--version"}}).value_or(Captured{}).output;
    return entry->second.contains("release " + release + ",");
  });
}

void check_cuda(ExaminedCell& cell, const check::CellStep& step) {
  const auto* declared = workflow::find_builtin_input(*cell.builtin_of(step), "cuda");
  const auto version = wheel::parse_minor_version(value_or(step.inputs, "cuda", declared->default_value));
  if (!version) return;
  const bool is_installable = version->first >= oldest_installable_cuda;
  if ((is_installable && can_install(cell, "micromamba mamba conda")) || has_cuda(cell, version->text()))
    return;
  cell.add(
      "toolchain", true, step,
      fail("this machine has no CUDA {} toolkit", version->text())
          .help("put a toolkit's bin directory on your PATH{}",
                is_installable ? ", or put micromamba there and run once without --offline"
                               : ", because only CUDA 12.0 and later can be installed for you; or choose "
                                 "other cells with --matrix"));
}

}  // namespace

void check_toolchains(ExaminedCell& cell) {
  if (!cell.uses_own_programs() || cell.os != "Linux") return;
  for (const auto& step : cell.steps) {
    if (cell.uses_builtin(step, "actions/setup-python")) check_python(cell, step);
    if (cell.uses_builtin(step, "Jimver/cuda-toolkit")) check_cuda(cell, step);
  }
}

}  // namespace wheelmill::app
