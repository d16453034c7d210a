#include "agent/windows/place.hpp"

#include <algorithm>

#include "agent/isolation/network_settings.hpp"
#include "agent/windows/processes.hpp"
#include "base/files.hpp"
#include "compile/windows/programs.hpp"

namespace wheelmill::agent {
namespace {

using win32::find_on_path;
using win32::variable_in;

// Only environment variables that describe the machine and its compilers are passed. Others may hold
// credentials.
constexpr std::string_view passed_variables =
    "ALLUSERSPROFILE ChocolateyInstall CommonProgram* COMPUTERNAME ComSpec CUDA_PATH* HIP_PATH* "
    "NUMBER_OF_PROCESSORS OS PATHEXT PROCESSOR_* ProgramData ProgramFiles* ProgramW6432 PSModulePath PUBLIC "
    "SystemDrive SystemRoot USERDOMAIN USERNAME VCPKG_INSTALLATION_ROOT VS*COMNTOOLS windir WINE*";

StringMap machine_variables(StringMap user) {
  const auto patterns = split_words(passed_variables);
  std::erase_if(user, [&](const auto& variable) {
    return std::ranges::none_of(
        patterns, [&](auto pattern) { return matches_name_in_any_case(pattern, variable.first); });
  });
  return user;
}

// Removes the PATH entries that break under wine. Its cmd stops searching at an empty entry, and its
// powershell runs nothing. Both still report success.
std::string usable_path(const StringMap& user) {
  const auto path = variable_in(user, "PATH");
  Strings directories;
  for (const auto directory : split(path, ';')) {
    if (directory.empty() || (win32::is_wine() && to_lower(directory).contains("windowspowershell")))
      continue;
    directories.emplace_back(directory);
  }
  return join(directories, ";");
}

// The directories on the PATH, and those of python.org's installer and of a GitHub runner's tool cache.
Strings python_directories(const StringMap& user) {
  const auto path = from_windows_paths(replace_all(usable_path(user), ";", "\n"));
  const auto on_path = split_lines(path);
  Strings directories(on_path.begin(), on_path.end());
  const auto add_children = [&](const char* variable, const char* parent, const char* inside) {
    const auto directory = from_windows_paths(variable_in(user, variable)) + parent;
    for (const auto& name : list_directory(directory).value_or(Strings{}))
      directories.push_back(join_path(directory, name) + inside);
  };
  add_children("LOCALAPPDATA", "/Programs/Python", "");
  add_children("ProgramFiles", "", "");
  add_children("AGENT_TOOLSDIRECTORY", "/Python", "/x64");
  std::erase_if(directories, [](const auto& directory) {
    return !directory.starts_with('/') || !is_file(directory + "/python.exe");
  });
  for (auto& directory : directories) directory = normal_path(directory);
  return directories;
}

}  // namespace

Result<JobPlace> set_up_windows_job(const JobSpec& spec, const WindowsLayout& layout) {
  const auto& directory = layout.job;
  const auto user = current_environment();
  const auto network = TRY(read_network_settings(user, spec.share_credentials));
  JobPlace place{.os = "Windows",
                 .arch = "X64",
                 .default_shell = find_on_path("pwsh", user) ? "pwsh" : "powershell",
                 .workspace = fmt::format("{0}/{1}/{1}", directory, spec.repository_name),
                 .temp = directory + "/_temp",
                 .tool_cache = layout.tool_cache,
                 .shared_tools = layout.shared_tools,
                 .python_prefixes = python_directories(user),
                 .environment = machine_variables(user),
                 .secrets = network.secrets,
                 .isolation = spec.isolation};
  for (const auto& path : {place.workspace, place.temp, place.tool_cache}) TRY(make_directories(path));

  const auto home = directory + "/_home";
  const StringMap own_directories{{"HOME", home},
                                  {"USERPROFILE", home},
                                  {"APPDATA", home + "/AppData/Roaming"},
                                  {"LOCALAPPDATA", home + "/AppData/Local"},
                                  {"TEMP", directory + "/_tmp"},
                                  {"TMP", directory + "/_tmp"}};
  for (const auto& [name, path] : own_directories) {
    TRY(make_directories(path));
    place.environment[name] = to_windows_path(path);
  }
  place.environment["PATH"] = usable_path(user);
  place.environment.insert(network.environment.begin(), network.environment.end());
  if (spec.share_compiles) {
    compile::Settings settings{
        .objects = layout.objects, .ledger = layout.ledger, .options = spec.compile_options};
    place.environment.merge(
        TRY(compile::install_programs(TRY(own_program()), directory + "/_wheelmill", settings)));
    place.compile_log = settings.log;
  }
  return place;
}

}  // namespace wheelmill::agent
