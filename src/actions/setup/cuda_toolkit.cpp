// Jimver/cuda-toolkit. It uses a toolkit of the requested version if the machine has one. Otherwise it
// installs one from conda-forge, which later jobs reuse.
#include <algorithm>
#include <set>

#include "actions/builtins.hpp"
#include "actions/setup/conda_client.hpp"
#include "actions/step.hpp"
#include "base/files.hpp"
#include "base/glob.hpp"
#include "json/json.hpp"

namespace wheelmill::actions {
namespace {

constexpr std::string_view link_cuda_script =
#include "setup/link_cuda.sh.inc"
    ;

using CondaPackages = std::set<std::string>;

// Returns "12.9" for "12.9.1". NVIDIA's own package names also use only these two numbers.
Result<std::string> cuda_release(std::string_view version) {
  const auto parts = split(version, '.');
  const auto is_number = [](std::string_view part) { return parse_integer(part).value_or(-1) >= 0; };
  if (parts.size() != 3 || !std::ranges::all_of(parts, is_number)) {
    return fail("invalid CUDA version \"{}\"", version).help("write all three numbers, as in '12.9.1'");
  }
  return fmt::format("{}.{}", parts[0], parts[1]);
}

Result<Strings> package_list(std::string_view input, std::string_view text) {
  const auto list = json::from_json(trim(text).empty() ? "[]" : text).value_or(json::Value());
  const auto is_name = [](const json::Value& item) {
    const auto& name = item.string();
    return !name.empty() && !name.starts_with('-') &&
           name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") == std::string::npos;
  };
  if (!list.is(json::Kind::array) || !std::ranges::all_of(list.array(), is_name)) {
    return fail(R"(the input "{}" must be a JSON array of package names, such as ["nvcc"])", input);
  }
  Strings names;
  for (const auto& item : list.array()) names.push_back(item.string());
  return names;
}

Result<> check_cuda_input(std::string_view name, std::string_view value) {
  if (equal_ignoring_case(name, "cuda")) TRY(cuda_release(trim(value)));
  if (to_lower(name).ends_with("sub-packages")) TRY(package_list(name, value));
  return {};
}

// conda-forge uses NVIDIA's package names. Its usual nvcc packages are avoided, because they would install
// their own gcc.
Result<CondaPackages> wanted_packages(const Step& step) {
  auto names = TRY(package_list("sub-packages", step.input("sub-packages")));
  const auto method = step.input("method");
  if (method != "local" && method != "network") {
    return fail(R"(invalid input "method": got "{}", expected local or network)", method);
  }
  if (method == "local" && !names.empty()) return fail("on Linux, `sub-packages` needs `method: network`");
  if (names.empty()) names = {"toolkit"};

  CondaPackages packages{"cuda-nvcc-impl", "cuda-cudart-dev"};
  for (const auto& name : names) {
    if (name == "toolkit" || name == "compiler")
      packages.insert({"cuda-cuobjdump", "cuda-nvdisasm", "cuda-nvprune", "cuda-cuxxfilt"});
    if (name == "toolkit")
      packages.insert({"cuda-libraries-dev", "cuda-nvtx-dev", "cuda-nvml-dev", "cuda-cupti-dev"});
    if (name != "toolkit" && name != "compiler" && name != "nvcc" && name != "minimal-build")
      packages.insert("cuda-" + name);
  }
  for (auto& name : TRY(package_list("non-cuda-sub-packages", step.input("non-cuda-sub-packages")))) {
    packages.insert(std::move(name));
  }
  return packages;
}

// Returns the root of the machine's toolkit for this release, or an empty string if there is none.
Result<std::string> machine_toolkit(Step& step, const std::string& release) {
  Strings directories{step.variable("CUDA_HOME") + "/bin", step.variable("CUDA_PATH") + "/bin"};
  const auto path = value_or(step.place().environment, "PATH");
  for (const auto directory : split(path, ':')) directories.emplace_back(directory);
  directories.insert(directories.end(),
                     {"/usr/local/cuda-" + release + "/bin", "/usr/local/cuda/bin", "/opt/cuda/bin"});
  for (const auto& directory : directories) {
    if (TRY(step.find_files(escape_glob(directory + "/nvcc"))).empty()) continue;
    const auto program = TRY(step.run({"readlink", "-f", directory + "/nvcc"}));
    // Debian's toolkit is spread over /usr, so it has no single directory that could be linked.
    if (program.starts_with("/usr/bin/") ||
        !step.run({program, "--version"}).value_or("").contains("release " + release + ",")) {
      continue;
    }
    // Skip links that an earlier step made to the shared installation, which may lack some requested
    // packages.
    if (!is_within(program, step.place().shared_tools)) return parent_path(parent_path(program));
  }
  return "";
}

Result<> install_cuda(Step& step, const std::string& release, const std::string& prefix, bool fresh,
                      const CondaPackages& packages) {
  Strings wanted(packages.begin(), packages.end());
  const auto client = step.services().offline ? std::nullopt : find_conda_client(step);
  if (!client) {
    return fail("this machine has no CUDA {} toolkit with {}", release, join(wanted, ", "))
        .help(
            "put a toolkit's bin directory on your PATH, or put micromamba or conda there and run without "
            "--offline");
  }
  step.log(fmt::format("Installing {} of CUDA {} with {}, once for all later jobs", join(wanted, ", "),
                       release, *client));
  // Remove any incomplete installation that a killed job left behind.
  if (fresh) TRY(step.run({"rm", "-rf", prefix}));
  wanted.insert(wanted.begin(), "cuda-version=" + release);
  const auto installed =
      install_from_conda_forge(step, *client, fresh ? "create" : "install", prefix, wanted);
  if (installed) return {};
  return fail("cannot install CUDA {}: {}", release, installed.error().message)
      .help(
          "conda-forge has only CUDA 12.0 and later; for an older toolkit, put its bin directory on your "
          "PATH");
}

// Each CUDA release has one shared installation, which grows when a workflow asks for more packages. A
// ".packages" file next to it lists the installed packages.
Result<std::string> shared_toolkit(Step& step, const std::string& release, CondaPackages packages) {
  auto prefix = fmt::format("{}/cuda/{}", step.place().shared_tools, release);
  const auto lock = TRY(step.lock(prefix + ".lock", "another job that is installing CUDA " + release));
  const bool has_nvcc = !TRY(step.find_files(escape_glob(prefix + "/bin/nvcc"))).empty();
  auto listed = has_nvcc ? step.job().read_file(prefix + ".packages").value_or("") : "";
  for (const auto name : split_lines(listed)) packages.erase(std::string(name));
  if (packages.empty()) return prefix;
  if (listed.empty()) TRY(step.job().write_file(prefix + ".packages", ""));
  TRY(install_cuda(step, release, prefix, listed.empty(), packages));
  for (const auto& name : packages) listed += name + "\n";
  TRY(step.job().write_file(prefix + ".packages", listed));
  return prefix;
}

Result<> run_cuda_toolkit(Step& step) {
  const auto release = TRY(cuda_release(step.input("cuda")));
  auto packages = TRY(wanted_packages(step));
  // A job may change /usr/local only in a sandbox.
  const bool sandboxed = value_or(step.place().environment, "HOME") == "/home/runner";
  const auto home = fmt::format("{}/cuda-{}", sandboxed ? "/usr/local" : step.place().tool_cache, release);

  auto root = TRY(machine_toolkit(step, release));
  if (root.empty()) root = TRY(shared_toolkit(step, release, std::move(packages)));
  if (root != home) TRY(step.run({"sh", "-c", std::string(link_cuda_script), "sh", root, home}));
  if (sandboxed && root != "/usr/local/cuda") {
    TRY(step.run({"sh", "-c", R"(rm -rf /usr/local/cuda && ln -s "$0" /usr/local/cuda)", home}));
  }
  step.log(fmt::format("CUDA {} from {}, at {}", release, root, home));

  const auto versioned = "CUDA_PATH_V" + replace_all(release, ".", "_");
  step.export_variable("CUDA_PATH", home);
  step.export_variable(versioned, home);
  step.export_variable("CUDA_PATH_VX_Y", versioned);
  const auto libraries = step.variable("LD_LIBRARY_PATH");
  step.export_variable("LD_LIBRARY_PATH", home + "/lib64" + (libraries.empty() ? "" : ":" + libraries));
  step.add_path(home + "/bin");
  step.set_output("cuda", step.input("cuda"));
  step.set_output("CUDA_PATH", home);
  return {};
}

}  // namespace

Implementation cuda_toolkit() {
  return {.run = run_cuda_toolkit, .check = check_cuda_input, .needs_linux = true};
}

}  // namespace wheelmill::actions
