// conda-incubator/setup-miniconda. No installer is downloaded. The machine's conda client creates a base
// environment from conda-forge, like Miniforge, and the real conda in that environment does the rest.
#include <algorithm>

#include "actions/builtins.hpp"
#include "actions/setup/conda_client.hpp"
#include "actions/step.hpp"
#include "base/files.hpp"

namespace wheelmill::actions {
namespace {

// "3.12" becomes "python=3.12", ">=3.12" becomes "python>=3.12", and "*" becomes "python".
std::string conda_spec(const std::string& package, const std::string& version) {
  if (version.empty() || version == "*" || version == "latest") return package;
  return package + (version.find_first_of("<>=!~") == 0 ? "" : "=") + version;
}

bool wants_mamba(const Step& step) {
  return step.input("use-mamba") == "true" || !step.input("mamba-version").empty() ||
         !step.input("miniforge-variant").empty() || !step.input("miniforge-version").empty();
}

Result<> make_conda_base(Step& step, const std::string& base) {
  Strings packages{conda_spec("conda", step.input("conda-version"))};
  if (wants_mamba(step)) packages.push_back(conda_spec("mamba", step.input("mamba-version")));
  if (const auto version = step.input("conda-build-version"); !version.empty())
    packages.push_back(conda_spec("conda-build", version));
  const auto client = find_conda_client(step);
  if (!client) {
    return fail("the built-in setup-miniconda needs a conda client")
        .help("put micromamba, mamba or conda on your PATH");
  }
  step.log(fmt::format("Making a base environment from conda-forge with {}", *client));
  return install_from_conda_forge(step, *client, "create", base, packages);
}

Result<> configure_conda(Step& step, const std::string& base) {
  std::string settings = "channels: [conda-forge]\n";
  // mamba ignores these environment variables. Without this setting it would trust only the certificates of
  // the new base environment.
  for (const char* name : {"REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"}) {
    if (step.variable(name).empty()) continue;
    settings += fmt::format("ssl_verify: '{}'\n", replace_all(step.variable(name), "'", "''"));
    break;
  }
  TRY(step.job().write_file(base + "/.condarc", settings));
  if (const auto file = step.input("condarc-file"); !file.empty())
    TRY(step.job().write_file(step.resolve("~/.condarc"), TRY(step.job().read_file(step.resolve(file)))));

  Strings command{base + "/bin/conda", "config", "--set", "always_yes", "true", "--set",
                  "changeps1",         "false"};
  for (const char* input : {"add-pip-as-python-dependency", "allow-softlinks", "channel-alias",
                            "channel-priority", "show-channel-urls"}) {
    if (!step.input(input).empty())
      command.insert(command.end(), {"--set", replace_all(input, "-", "_"), step.input(input)});
  }
  const auto listed = replace_all(step.input("channels"), ",", " ");
  auto channels = split_words(listed);
  std::ranges::reverse(channels);
  for (const auto channel : channels)
    command.insert(command.end(), {"--prepend", "channels", std::string(channel)});
  TRY(step.run(command));
  return {};
}

Result<> make_conda_environment(Step& step, const std::string& base, const std::string& name) {
  const auto conda = base + "/bin/conda";
  const Strings target =
      name.contains('/') ? Strings{"--prefix", step.resolve(name)} : Strings{"--name", name};
  const auto run = [&](Strings command) -> Result<> {
    command.insert(command.end(), target.begin(), target.end());
    TRY(step.run(command));
    return {};
  };
  Strings create{conda, name == "base" ? "install" : "create", "--quiet"};
  if (const auto python = step.input("python-version"); !python.empty())
    create.push_back(conda_spec("python", python));
  if (name != "base" || create.size() > 3) TRY(run(create));

  const auto file = step.input("environment-file");
  if (file.empty()) return {};
  step.set_output("environment-file", step.resolve(file));
  step.set_output("environment-file-content", TRY(step.job().read_file(step.resolve(file))));
  step.set_output("environment-file-was-patched", "false");
  const bool is_yaml = has_yaml_extension(file);
  return run(is_yaml ? Strings{conda, "env", "update", "--quiet", "--file", step.resolve(file)}
                     : Strings{conda, "install", "--quiet", "--file", step.resolve(file)});
}

// As with the real action, only pwsh and a bash login shell read these profiles.
Result<> write_conda_profiles(Step& step, const std::string& base, const std::string& environment) {
  const auto sh = [](const std::string& text) { return "'" + replace_all(text, "'", "'\\''") + "'"; };
  const auto pwsh = [](const std::string& text) { return "'" + replace_all(text, "'", "''") + "'"; };
  auto for_sh = fmt::format(". {}\n", sh(base + "/etc/profile.d/conda.sh"));
  auto for_pwsh = fmt::format("(& {} shell.powershell hook) | Out-String | Invoke-Expression\n",
                              pwsh(base + "/bin/conda"));
  if (!environment.empty()) {
    for_sh += fmt::format("conda activate {}\n", sh(environment));
    for_pwsh += fmt::format("conda activate {}\n", pwsh(environment));
  }
  for (const auto& [file, text] : {std::pair{"~/.profile", for_sh},
                                   {"~/.bashrc", for_sh},
                                   {"~/.config/powershell/profile.ps1", for_pwsh}}) {
    const auto path = step.resolve(file);
    TRY(step.job().write_file(path, step.job().read_file(path).value_or("") + "\n" + text));
  }
  return {};
}

Result<> run_setup_miniconda(Step& step) {
  const auto base =
      step.resolve(step.input("installation-dir").empty() ? "~/miniconda3" : step.input("installation-dir"));
  if (!step.run({base + "/bin/conda", "--version"})) TRY(make_conda_base(step, base));
  step.export_variable("CONDA", base);
  step.export_variable("MAMBA_ROOT_PREFIX", base);
  step.add_path(base + "/condabin");
  TRY(configure_conda(step, base));

  const auto name = step.input("activate-environment");
  if (!name.empty()) TRY(make_conda_environment(step, base, name));
  if (step.input("run-init") == "false") return {};
  const bool activates_base =
      step.input("auto-activate") != "false" && step.input("auto-activate-base") != "false";
  return write_conda_profiles(step, base,
                              name.contains('/') ? step.resolve(name)
                              : !name.empty()    ? name
                              : activates_base   ? "base"
                                                 : "");
}

}  // namespace

Implementation setup_miniconda() { return {.run = run_setup_miniconda, .needs_linux = true}; }

}  // namespace wheelmill::actions
