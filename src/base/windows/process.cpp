#include "base/windows/process.hpp"

#include <shellapi.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/windows_text.hpp"

namespace wheelmill {

StringMap current_environment() {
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

std::string environment_value(const char* name) { return win32::variable_in(current_environment(), name); }

Result<std::string> own_program() {
  std::wstring path(win32::longest_path, L'\0');
  path.resize(GetModuleFileNameW(nullptr, path.data(), path.size()));
  if (path.empty()) return win32::fail_last("find", "this program");
  return from_windows_paths(win32::narrow(path));
}

namespace win32 {
namespace {

// Windows requires unique names, sorted by their upper-case form.
std::wstring environment_block(const StringMap& environment) {
  StringMap entries;
  for (const auto& [name, value] : environment)
    entries.emplace(to_upper(name), name + "=" + to_windows_path(value));
  std::string block;
  for (const auto& [name, entry] : entries) block += entry + '\0';
  return wide(block + '\0');
}

}  // namespace

std::string variable_in(const StringMap& environment, std::string_view name) {
  for (const auto& [key, value] : environment) {
    if (equal_ignoring_case(key, name)) return value;
  }
  return {};
}

void set_variable(StringMap& environment, std::string_view name, std::string value) {
  const auto known = std::ranges::find_if(
      environment, [&](const auto& item) { return equal_ignoring_case(item.first, name); });
  environment[known == environment.end() ? std::string(name) : known->first] = std::move(value);
}

std::optional<std::string> find_on_path(const std::string& name, const StringMap& environment,
                                        std::string_view endings) {
  const bool has_directory = name.find_first_of("/\\") != std::string::npos;
  const auto directories = has_directory ? "" : replace_all(variable_in(environment, "PATH"), "\"", "");
  for (const auto directory : split(directories, ';')) {
    if (directory.empty() && !has_directory) continue;
    for (const auto ending : split(endings, ';')) {
      const auto file = to_upper(name).ends_with(ending) ? name : name + to_lower(ending);
      auto path = replace_all(join_path(replace_all(directory, "\\", "/"), file), "/", "\\");
      if (is_file(path)) return path;
    }
  }
  return std::nullopt;
}

Strings split_command_line(std::string_view line) {
  int count = 0;
  auto* words = CommandLineToArgvW(wide(line).c_str(), &count);
  Strings arguments;
  for (int i = 0; words != nullptr && i < count; ++i) arguments.push_back(narrow(words[i]));
  LocalFree(static_cast<void*>(words));
  return arguments;
}

Result<SuspendedProcess> create_suspended(const NewProcess& wanted, const std::string& name) {
  auto line = wide(wanted.command_line);
  auto environment = environment_block(wanted.environment);
  const auto directory = wide(to_windows_path(wanted.directory));
  std::vector<HANDLE> inherited;
  for (auto* handle : {wanted.input, wanted.output, wanted.error}) {
    if (std::ranges::count(inherited, handle) == 0 &&
        SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) != 0)
      inherited.push_back(handle);
  }

  SIZE_T size = 0;
  InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
  std::vector<char> attributes(size);
  STARTUPINFOEXW start{{.cb = sizeof start,
                        .dwFlags = STARTF_USESTDHANDLES,
                        .hStdInput = wanted.input,
                        .hStdOutput = wanted.output,
                        .hStdError = wanted.error},
                       reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data())};
  InitializeProcThreadAttributeList(start.lpAttributeList, 1, 0, &size);
  const std::unique_ptr<_PROC_THREAD_ATTRIBUTE_LIST, decltype(&DeleteProcThreadAttributeList)> owner(
      start.lpAttributeList, DeleteProcThreadAttributeList);
  UpdateProcThreadAttribute(start.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                            static_cast<void*>(inherited.data()), inherited.size() * sizeof(HANDLE), nullptr,
                            nullptr);

  const DWORD flags =
      wanted.flags | CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT;
  PROCESS_INFORMATION made{};
  if (CreateProcessW(nullptr, line.data(), nullptr, nullptr, inherited.empty() ? FALSE : TRUE, flags,
                     environment.data(), directory.empty() ? nullptr : directory.c_str(), &start.StartupInfo,
                     &made) == 0)
    return fail_last("run", name);
  return SuspendedProcess{own(made.hProcess), own(made.hThread), made.dwProcessId};
}

void set_kill_on_close(HANDLE job, bool kills) {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags = kills ? JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE : 0;
  SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
}

}  // namespace win32
}  // namespace wheelmill
