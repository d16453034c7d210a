#include "agent/windows/place.hpp"

#include <algorithm>

#include "agent/isolation/network_settings.hpp"
#include "agent/windows/processes.hpp"
#include "base/files.hpp"

namespace wheelmill::agent {
namespace {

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

}  // namespace

StringMap user_environment() {
  const std::unique_ptr<wchar_t, decltype(&FreeEnvironmentStringsW)> block(GetEnvironmentStringsW(),
                                                                           FreeEnvironmentStringsW);
  StringMap variables;
  for (const wchar_t* entry = block.get(); *entry != L'\0'; entry += wcslen(entry) + 1) {
    const auto text = win32::narrow(entry);
    // Skip names that start with "=". They hold the current directory of each drive.
    const size_t equals = text.find('=');
    if (equals != 0 && equals != std::string::npos)
      variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return variables;
}

Result<JobPlace> set_up_windows_job(const JobSpec& spec, const std::string& directory,
                                    const std::string& tool_cache) {
  const auto user = user_environment();
  const auto network = TRY(read_network_settings(user, spec.share_credentials));
  JobPlace place{.os = "Windows",
                 .arch = "X64",
                 .default_shell = find_on_path("pwsh", user) ? "pwsh" : "powershell",
                 .workspace = fmt::format("{0}/{1}/{1}", directory, spec.repository_name),
                 .temp = directory + "/_temp",
                 .tool_cache = tool_cache,
                 .environment = machine_variables(user),
                 .secrets = network.secrets,
                 .notes = {"the compile cache is not available on Windows"},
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
  return place;
}

}  // namespace wheelmill::agent
