#include "compile/windows/programs.hpp"

#include <thread>

#include "base/files.hpp"
#include "base/windows/process.hpp"
#include "base/windows_text.hpp"
#include "compile/args/words.hpp"

namespace wheelmill::compile {
namespace {

Options with_machines_limits(Options options) {
  MEMORYSTATUSEX memory{.dwLength = sizeof memory};
  GlobalMemoryStatusEx(&memory);
  // The rest is left for Python, the linker and the system.
  const uint64_t most = memory.ullTotalPhys / 10 * 8;
  if (options.memory_bytes == 0 || options.memory_bytes > most) options.memory_bytes = most;
  if (options.cpus == 0) options.cpus = static_cast<int>(std::thread::hardware_concurrency());
  return options;
}

}  // namespace

Result<StringMap> install_programs(const std::string& agent, const std::string& directory,
                                   Settings& settings) {
  settings.launcher = directory + "/wheelmill-launcher.exe";
  settings.log = directory + "/compiles";
  settings.options = with_machines_limits(settings.options);
  for (const auto& path : {directory + "/tools", directory + "/path", settings.objects, settings.ledger})
    TRY(make_directories(path));
  const auto program = TRY(read_file(agent));
  TRY(write_file(settings.launcher, program));
  for (const char* name : {"wheelmill-nvcc", "tools/cudafe++", "tools/cicc", "tools/ptxas", "path/ninja"}) {
    const auto path = fmt::format("{}/{}.exe", directory, name);
    if (CreateHardLinkW(win32::long_path(path).c_str(), win32::long_path(settings.launcher).c_str(),
                        nullptr) == 0)
      TRY(write_file(path, program));
  }

  auto variables = environment(settings);
  variables.erase("LD_PRELOAD");
  for (auto& [name, value] : variables) value = to_windows_path(value);
  // torch pastes this value into a file for ninja. CMake reads a backslash as an escape.
  variables["PYTORCH_NVCC"] =
      replace_all(windows_command_line({to_windows_path(directory + "/wheelmill-nvcc.exe")}), "$", "$$");
  variables["CMAKE_CUDA_COMPILER_LAUNCHER"] = replace_all(to_windows_path(settings.launcher), "\\", "/");
  return variables;
}

std::optional<std::string> ninja_directory(const StringMap& environment) {
  const auto launcher = from_windows_paths(win32::variable_in(environment, "WHEELMILL_LAUNCHER"));
  if (launcher.empty() || !win32::find_on_path("ninja", environment)) return std::nullopt;
  return to_windows_path(parent_path(launcher) + "/path");
}

StringMap without_own_directory(StringMap environment) {
  const auto own = parent_path(own_program().value_or(""));
  const auto path = win32::variable_in(environment, "PATH");
  Strings others;
  // The directory is recognised by its real path, because it may be spelled with short names.
  const auto own_real = real_path(own).value_or(own);
  for (const auto directory : split(path, ';')) {
    const auto plain = normal_path(from_windows_paths(replace_all(directory, "\"", "")));
    if (!equal_ignoring_case(file_name(plain), file_name(own)) ||
        real_path(plain).value_or(plain) != own_real)
      others.emplace_back(directory);
  }
  win32::set_variable(environment, "PATH", join(others, ";"));
  return environment;
}

std::optional<Result<int>> run_in_role(const Strings& arguments) {
  const auto file = to_lower(file_name(own_program().value_or("")));
  const auto name = file.substr(0, file.rfind('.'));
  if (name == "wheelmill-nvcc") return launch_for_torch(arguments);
  if (name == "wheelmill-launcher") return launch_nvcc(arguments);
  if (name == "ninja") return launch_ninja(arguments);
  if (is_one_of(name, "cudafe++ cicc ptxas")) return forward_tool(name, arguments);
  return std::nullopt;
}

}  // namespace wheelmill::compile
