#include "agent/windows/processes.hpp"

#include <array>
#include <mutex>

#include "base/files.hpp"

namespace wheelmill::agent {
namespace {

using win32::fail_last;
using win32::wide;

// The job object that contains the job objects of all process trees.
struct AllTrees {
  AllTrees() {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
    SetInformationJobObject(all.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits);
  }

  win32::Handle all{CreateJobObjectW(nullptr, nullptr)};
  std::mutex mutex;
  bool ended = false;
};

AllTrees& all_trees() {
  static AllTrees instance;
  return instance;
}

// Windows requires unique names, sorted by their upper-case form.
std::wstring environment_block(const StringMap& environment) {
  StringMap entries;
  for (const auto& [name, value] : environment)
    entries.emplace(to_upper(name), name + "=" + to_windows_path(value));
  std::string block;
  for (const auto& [name, entry] : entries) block += entry + '\0';
  return wide(block + '\0');
}

Result<std::wstring> command_line(const Execute& request) {
  if (request.arguments.empty()) return fail("cannot run an empty command");
  Strings arguments;
  for (const auto& argument : request.arguments) arguments.push_back(to_windows_path(argument));
  // cmd parses a batch file's arguments by its own rules. So a batch file is started only if the caller wrote
  // the command line for cmd, in `unquoted`.
  const auto program = request.unquoted.empty()
                           ? find_on_path(arguments[0], request.environment)
                           : find_on_path(arguments[0], request.environment, ".COM;.EXE;.BAT;.CMD");
  if (!program && win32::is_wine() && (arguments[0] == "pwsh" || arguments[0] == "powershell")) {
    return fail("cannot run {}: wine has no PowerShell", arguments[0])
        .help("give the step `shell: cmd`, or rehearse the job on Linux with --runner LABEL=sandbox");
  }
  if (!program) return fail("cannot run {}: it is not on the PATH", arguments[0]);
  arguments[0] = *program;
  return wide(windows_command_line(arguments) + (request.unquoted.empty() ? "" : " " + request.unquoted));
}

// Creates the process suspended. It inherits only the two given handles.
Result<PROCESS_INFORMATION> create_process(const Execute& request, std::array<HANDLE, 2> input_and_output) {
  auto line = TRY(command_line(request));
  auto environment = environment_block(request.environment);
  const auto directory = to_windows_path(request.directory);
  if (!is_directory(directory))
    return fail("cannot run {} in {}: there is no such directory", request.arguments[0], directory);

  SIZE_T size = 0;
  InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
  std::vector<char> attributes(size);
  STARTUPINFOEXW start{{.cb = sizeof start,
                        .dwFlags = STARTF_USESTDHANDLES,
                        .hStdInput = input_and_output[0],
                        .hStdOutput = input_and_output[1],
                        .hStdError = input_and_output[1]},
                       reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data())};
  for (auto* handle : input_and_output)
    SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  InitializeProcThreadAttributeList(start.lpAttributeList, 1, 0, &size);
  const std::unique_ptr<_PROC_THREAD_ATTRIBUTE_LIST, decltype(&DeleteProcThreadAttributeList)> owner(
      start.lpAttributeList, DeleteProcThreadAttributeList);
  UpdateProcThreadAttribute(start.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                            static_cast<void*>(input_and_output.data()), sizeof input_and_output, nullptr,
                            nullptr);

  constexpr DWORD flags =
      CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT;
  PROCESS_INFORMATION made{};
  if (CreateProcessW(nullptr, line.data(), nullptr, nullptr, TRUE, flags, environment.data(),
                     wide(directory).c_str(), &start.StartupInfo, &made) == 0)
    return fail_last("run", request.arguments[0]);
  return made;
}

}  // namespace

std::string variable_in(const StringMap& environment, std::string_view name) {
  for (const auto& [key, value] : environment) {
    if (equal_ignoring_case(key, name)) return value;
  }
  return {};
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

Result<ProcessTree> start_tree(const Execute& request, HANDLE output) {
  const std::lock_guard lock(all_trees().mutex);
  if (all_trees().ended) return fail("the job has ended");
  const auto input = win32::own(CreateFileW(L"NUL", GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE, nullptr,
                                            OPEN_EXISTING, 0, nullptr));
  const auto made = TRY(create_process(request, {input.get(), output}));
  const win32::Handle thread(made.hThread);
  ProcessTree tree{win32::own(made.hProcess), made.dwProcessId,
                   win32::own(CreateJobObjectW(nullptr, nullptr))};
  // Assign the outer job object first, so that the tree's job object is nested in it.
  for (auto* job : {all_trees().all.get(), tree.all.get()}) {
    if (AssignProcessToJobObject(job, made.hProcess) != 0) continue;
    auto failure = fail_last("assign a job object to", request.arguments[0]);
    TerminateProcess(made.hProcess, 1);
    return failure;
  }
  ResumeThread(thread.get());
  return tree;
}

void end_all_trees() {
  const std::lock_guard lock(all_trees().mutex);
  all_trees().ended = true;
  TerminateJobObject(all_trees().all.get(), 1);
}

}  // namespace wheelmill::agent
