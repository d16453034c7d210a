// Runs the real nvcc.exe so that it starts our programs in the place of its device tools, and serves those.
//
// nvcc takes the paths of its tools from the nvcc.profile beside it. So a copy of nvcc.exe runs beside a
// changed profile. nvcc still builds every command line of cl.exe itself, and the toolkit is not written to.
#include <unistd.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/windows/process.hpp"
#include "base/windows_text.hpp"
#include "compile/args/words.hpp"
#include "compile/child.hpp"
#include "compile/executor/local_executor.hpp"
#include "compile/hasher.hpp"
#include "compile/intercept/intercepted_compile.hpp"
#include "compile/storage/lease.hpp"
#include "compile/windows/pipe_server.hpp"
#include "compile/windows/programs.hpp"

namespace wheelmill::compile {
namespace {

constexpr const char* server_variable = "WHEELMILL_TOOL_SERVER";
constexpr std::string_view profile_ending =
    "\r\nWHEELMILL_CICC_PATH = $(CICC_PATH)\r\nCICC_PATH = $(WHEELMILL_TOOLS)\r\nPATH += "
    "$(WHEELMILL_TOOLS);\r\n";

struct ToolCall {
  Strings arguments;
  StringMap environment;

  static auto fields(auto& self) { return std::tie(self.arguments, self.environment); }
};

struct ToolReply {
  Captured result;

  static auto fields(auto& self) {
    return std::tie(self.result.status, self.result.output, self.result.error);
  }
};

int print_output(const Captured& result) {
  best_effort(write_all(STDOUT_FILENO, result.output));
  best_effort(write_all(STDERR_FILENO, result.error));
  return result.status;
}

Settings settings_in(const StringMap& environment) {
  auto settings = read_settings(environment);
  for (auto* path : {&settings.launcher, &settings.objects, &settings.ledger, &settings.log})
    *path = from_windows_paths(*path);
  return settings;
}

// Makes the copy once for each job, and returns its path.
Result<std::string> copy_of_nvcc(const std::string& nvcc, const Settings& settings) {
  const auto profile = TRY(read_file(parent_path(nvcc) + "/nvcc.profile"));
  const auto name =
      Hasher().add(TRY(cached_file_digest(nvcc, settings.digest_cache()))).add(profile).digest();
  const auto directory = fmt::format("{}/nvcc-{}", parent_path(settings.launcher), name.substr(0, 12));
  auto copy = directory + "/nvcc.exe";
  const auto lease = is_file(copy) ? std::nullopt : std::optional(TRY(Lease::take(directory + "/lock")));
  if (is_file(copy)) return copy;
  TRY(write_file(directory + "/nvcc.profile",
                 replace_all(profile, "$(_HERE_)", "$(WHEELMILL_NVCC_HERE)").append(profile_ending)));
  TRY(write_file_atomically(copy, TRY(read_file(nvcc))));
  return copy;
}

bool has_option(const Strings& arguments, std::string_view options) {
  return std::ranges::any_of(arguments, [&](const std::string& word) { return is_one_of(word, options); });
}

// With more threads, nvcc starts the architectures of one file together. They still wait for their turn.
void add_threads(Command& nvcc, const Settings& settings) {
  constexpr int most_threads = 4;
  const bool has_threads = std::ranges::any_of(nvcc.arguments, [](const std::string& word) {
    return word.starts_with("--threads") ||
           (word.starts_with("-t") && word.find_first_not_of("=0123456789", 2) == std::string::npos);
  });
  if (!has_threads && environment_value("WHEELMILL_KEEP_JOBS").empty())
    append(nvcc.arguments, {"--threads", std::to_string(std::min(settings.options.cpus, most_threads))});
}

Result<Watched> run_intercepted(Command nvcc, const Settings& settings, InterceptedCompile& compile) {
  const auto real = TRY(real_path(nvcc.arguments.front()));
  const auto here = parent_path(from_windows_paths(nvcc.arguments.front()));
  nvcc.arguments.front() = TRY(copy_of_nvcc(real, settings));
  add_threads(nvcc, settings);
  const auto server = TRY(PipeServer::start([&](std::string_view request) {
    auto call = codec::decode<ToolCall>(request);
    if (!call || call->arguments.empty()) return std::string();
    return codec::encode(
        ToolReply{compile.run_tool({std::move(call->arguments), std::move(call->environment)})});
  }));
  auto& variables = nvcc.environment.emplace(current_environment());
  variables["WHEELMILL_NVCC_HERE"] = here;
  variables["WHEELMILL_TOOLS"] = parent_path(settings.launcher) + "/tools";
  variables[server_variable] = server->address();
  return watch_child(nvcc, [](uint64_t /*bytes*/) { return true; });
}

std::string describe_failure(const Captured& nvcc) {
  constexpr size_t longest_quote = 200;
  const auto messages = trim(trim(nvcc.error).empty() ? nvcc.output : nvcc.error);
  return fmt::format(
      "nvcc ended with status {} when wheelmill ran its tools: {}", nvcc.status,
      replace_all(messages.substr(messages.size() - std::min(messages.size(), longest_quote)), "\r", ""));
}

std::string source_in(const Strings& arguments) {
  const auto source =
      std::ranges::find_if(arguments, [](const auto& word) { return to_lower(word).ends_with(".cu"); });
  return source == arguments.end() ? "" : real_path(*source).value_or(*source);
}

// torch puts the include directory of its toolkit after its own. Otherwise this follows torch's own search.
std::optional<std::string> nvcc_of_torch(const Strings& arguments) {
  const auto environment = current_environment();
  bool is_after_torch = false;
  for (const auto& word : arguments) {
    if (!word.starts_with("-I")) continue;
    const auto directory = normal_path(from_windows_paths(word.substr(2)));
    if (auto nvcc = parent_path(directory) + "/bin/nvcc.exe"; is_after_torch && is_file(nvcc))
      return to_windows_path(nvcc);
    is_after_torch = is_after_torch || to_lower(directory).ends_with("/torch/csrc/api/include");
  }
  for (const char* name : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const auto home = win32::variable_in(environment, name); !home.empty())
      return home + R"(\bin\nvcc.exe)";
  }
  return win32::find_on_path("nvcc", environment);
}

}  // namespace

Result<int> launch_for_torch(const Strings& arguments) {
  const auto nvcc = nvcc_of_torch(arguments);
  if (!nvcc) return fail("cannot find nvcc").help("set CUDA_HOME");
  Strings command{*nvcc};
  append(command, arguments);
  return launch_nvcc(command);
}

Result<int> launch_nvcc(const Strings& command) {
  if (command.empty()) return fail("expected a compiler and its arguments");
  const auto environment = current_environment();
  Command nvcc{command};
  nvcc.arguments.front() = win32::find_on_path(command.front(), environment).value_or(command.front());
  const auto settings = settings_in(environment);
  if (settings.objects.empty() || !has_option(command, "-c --compile -dc --device-c") ||
      has_option(command, "--dryrun -dryrun"))
    return run_child(nvcc);

  LocalStorage directory(settings.objects, settings.options.cache_bytes);
  ScopedStorage storage(directory, settings.scope);
  LocalExecutor executor(directory);
  const LaunchContext context{settings, storage, executor, settings.helper.empty() ? nullptr : &storage};
  InterceptedCompile compile(context, source_in(command),
                             from_windows_paths(environment_value("GITHUB_WORKSPACE")));

  const bool is_nvcc = equal_ignoring_case(file_name(from_windows_paths(nvcc.arguments.front())), "nvcc.exe");
  auto ran = is_nvcc ? run_intercepted(nvcc, settings, compile) : fail("the compiler is not nvcc.exe");
  // Whatever went wrong, the build gets only the errors of the unchanged call.
  if (!ran || ran->captured.status != 0) {
    compile.note_unchanged_run(ran ? describe_failure(ran->captured) : ran.error().message);
    ran = watch_child(nvcc, [](uint64_t /*bytes*/) { return true; });
  }
  const int status = print_output(TRY(ran).captured);
  return compile.finish(status);
}

Result<int> forward_tool(const std::string& tool, const Strings& arguments) {
  ToolCall call{.environment = without_own_directory(current_environment())};
  const auto cicc_directory = win32::variable_in(call.environment, "WHEELMILL_CICC_PATH");
  win32::set_variable(call.environment, "CICC_PATH", cicc_directory);
  // Toolkits without CICC_PATH have cicc on the PATH.
  const auto program = win32::find_on_path(
      tool == "cicc" && !cicc_directory.empty() ? cicc_directory + "/cicc" : tool, call.environment);
  if (!program) return fail("cannot find the real {}", tool);
  call.arguments = {from_windows_paths(*program)};
  append(call.arguments, arguments);
  const auto reply = codec::decode<ToolReply>(
      call_local_server(environment_value(server_variable), codec::encode(call)).value_or(""));
  if (!reply) return fail("the launcher of this compile does not answer");
  return print_output(reply->result);
}

}  // namespace wheelmill::compile
