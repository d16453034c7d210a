// The entry point of wheelmill-cache.exe, which is `wheelmill cache serve` for Windows. The action starts it.
//
// It takes a new directory. It writes environment.json there, and summary.json once a file called `stop`
// exists.
#include <unistd.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/windows/process.hpp"
#include "base/windows_text.hpp"
#include "compile/summary.hpp"
#include "compile/windows/pipe_server.hpp"
#include "compile/windows/programs.hpp"
#include "json/json.hpp"
#include "remote/remote_cache.hpp"

namespace wheelmill::remote {
namespace {

constexpr uint64_t default_cache_bytes = 20'000'000'000;

Result<> write_json(const std::string& path, const json::Value& document) {
  return write_file_atomically(path, json::to_json(document, json::JsonStyle::pretty) + "\n");
}

Result<> serve(const std::string& directory) {
  if (file_info(directory)) return fail("{} already exists", to_windows_path(directory));
  const auto variables = current_environment();
  const auto choice = TRY(choose({}, variables, {}));
  std::string warning;
  const auto cache = remote::open_remote_cache(choice, trigger_in(variables),
                                               [&](const std::string& text) { warning = text; });
  const auto& helper = cache.helper;
  auto server =
      helper
          ? TRY(compile::PipeServer::start([&](std::string_view request) { return helper->answer(request); }))
          : nullptr;

  const auto home = environment_value("WHEELMILL_HOME");
  const auto root =
      from_windows_paths(home.empty() ? environment_value("LOCALAPPDATA") + "/wheelmill" : home);
  compile::Settings settings{.objects = root + "/objects",
                             .ledger = root + "/ledger",
                             .options = {.cache_bytes = default_cache_bytes},
                             .helper = server ? server->address() : "",
                             .scope = cache.policy.local_scope};
  auto exported = TRY(compile::install_programs(parent_path(TRY(own_program())) + "/wheelmill-agent.exe",
                                                directory, settings));
  auto later = variables;
  later.insert(exported.begin(), exported.end());
  // The action adds this value to the PATH of later steps.
  if (const auto ninja = compile::ninja_directory(later)) exported["PATH"] = *ninja;
  // A workflow's own launcher, such as sccache, stays.
  for (const char* name : {"PYTORCH_NVCC", "CMAKE_CUDA_COMPILER_LAUNCHER"}) {
    if (!win32::variable_in(variables, name).empty()) exported.erase(name);
  }
  TRY(write_json(directory + "/environment.json", json::object_of(exported, json::KeyCase::exact)));

  // A CI runner removes the job's directories even if it skips the step that writes the file.
  while (is_file(directory + "/environment.json") && !is_file(directory + "/stop")) Sleep(200);
  server.reset();
  const auto records = compile::parse_records(read_file(settings.log).value_or(""));
  const auto store_lines =
      helper ? describe_usage(helper->url(), helper->policy(), helper->finish({})) : Strings{};
  return write_json(directory + "/summary.json",
                    json::Object{{"compiles", records.size()},
                                 {"summary", compile::describe_compiles(records, store_lines)},
                                 {"warning", warning.empty() ? json::Value() : warning}});
}

}  // namespace
}  // namespace wheelmill::remote

int wmain(int count, wchar_t** arguments) {
  using namespace wheelmill;
  const auto served = count == 2
                          ? remote::serve(from_windows_paths(win32::narrow(arguments[1])))
                          : fail("this is an internal program that only wheelmill's action should start");
  if (!served) best_effort(write_all(STDERR_FILENO, render(served.error())));
  return served ? 0 : 2;
}
