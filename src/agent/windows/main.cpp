// The entry point of wheelmill-agent.exe. There is no sandbox on Windows, so one process is both the outer
// and the inner agent. Under other names, the same program is the compiler launcher and its helpers.
#include <fcntl.h>
#include <io.h>
#include <unistd.h>

#include <mutex>

#include "agent/inner/server.hpp"
#include "agent/protocol/greeting.hpp"
#include "agent/windows/place.hpp"
#include "agent/windows/processes.hpp"
#include "base/files.hpp"
#include "base/lock.hpp"
#include "compile/windows/programs.hpp"

namespace wheelmill::agent {
namespace {

using win32::variable_in;

bool is_administrator() {
  HANDLE token = nullptr;
  if (OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token) == 0) return true;
  const win32::Handle owner(token);
  TOKEN_ELEVATION elevation{};
  DWORD size = 0;
  return GetTokenInformation(token, TokenElevation, &elevation, sizeof elevation, &size) == 0 ||
         elevation.TokenIsElevated != 0;
}

Result<> check_supported(const JobSpec& spec) {
  if (spec.purpose != Purpose::job) return fail("a worker needs Linux");
  if (spec.is_in_container() || !spec.services.empty()) return fail("containers and services need Linux");
  if (spec.isolation != Isolation::none)
    return fail("Windows has no sandbox")
        .help("if you have read the workflow, set `sandbox = false` for this runner");
  if (spec.offline) return fail("cannot block network access for a Windows job").help("remove --offline");
  if (spec.gpus.required && spec.gpus.count != 0)
    return fail("GPUs cannot be assigned to jobs on Windows")
        .help("remove the runner's `gpus` setting; every job sees all GPUs");
  if (is_administrator() && !spec.allow_root) {
    return fail("the workflow would run as an administrator on the Windows host")
        .help("log in as an ordinary user, or pass --allow-root if you have read the workflow");
  }
  return {};
}

// Marks a job's directory as in use by locking the file DIRECTORY.lock.
Result<Fd> hold_job_directory(const std::string& directory) {
  Fd file = TRY(open_file(directory + ".lock", O_RDWR | O_CREAT));
  if (!TRY(try_to_lock(file, LockMode::exclusive, directory))) return fail("{} is in use", directory);
  return file;
}

// Retries for a while, because killed processes release their files with a short delay.
Result<> remove_job_directory(const std::string& directory) {
  for (int tries = 0; tries < 50 && !remove_tree(directory); ++tries) Sleep(100);
  TRY(remove_tree(directory));
  return remove_tree(directory + ".lock");
}

// Removes the directories of earlier jobs. sshd may kill the agent before cleanup when its connection breaks.
void remove_abandoned_directories(const std::string& jobs) {
  for (const auto& name : list_directory(jobs).value_or(Strings{})) {
    const auto directory = join_path(jobs, name);
    if (!is_directory(directory)) continue;
    if (const auto hold = hold_job_directory(directory); hold && remove_tree(directory))
      best_effort(remove_tree(directory + ".lock"));
  }
}

// Exits without waiting for running requests or their threads.
[[noreturn]] void leave(const Result<>& result) {
  if (!result) best_effort(write_all(STDERR_FILENO, render(result.error())));
  TerminateProcess(GetCurrentProcess(), result ? 0 : 1);
  _exit(1);
}

Result<> serve_in(const JobPlace& place) {
  TRY(tell_place(place));
  Connection connection(Fd(STDIN_FILENO), Fd(STDOUT_FILENO), Connection::Side::agent);
  serve(connection);
  return {};
}

Result<> run_on_host() {
  // The engine ignores anything that the login shell printed before this line.
  TRY(write_all(STDOUT_FILENO, "\nwheelmill: ready\n"));
  const auto spec = TRY(read_spec());
  TRY(check_supported(spec));
  const auto user = current_environment();
  const auto root = normal_path(from_windows_paths(spec.cache_directory.empty()
                                                       ? variable_in(user, "LOCALAPPDATA") + "/wheelmill"
                                                       : spec.cache_directory));
  // Keep the path short, because many compilers fail on paths longer than 260 characters.
  const auto directory = root + "/jobs/" + random_name(6);
  TRY(make_directories(parent_path(directory)));
  remove_abandoned_directories(parent_path(directory));
  const Fd hold = TRY(hold_job_directory(directory));
  tell(Progress::Kind::admitted, variable_in(user, "COMPUTERNAME"));

  const auto finish = [&](const Result<>& served) {
    static std::mutex once;
    once.lock();
    end_all_trees();
    const auto removed = remove_job_directory(directory);
    leave(served ? removed : served);
  };
  const auto place = set_up_windows_job(
      spec, {directory, root + "/tools", root + "/installs", root + "/objects", root + "/ledger"});
  if (place && spec.connection_timeout_seconds > 0)
    after_silence(spec.connection_timeout_seconds, [&] { finish({}); });
  finish(place ? serve_in(*place) : std::unexpected(place.error()));
  return {};
}

// The surrounding sandbox has already handled credentials, and removes the job's files afterwards.
Result<> run_under_wine(const std::string& repository_name, const std::string& shared_tools) {
  const auto linux_side = compile::read_settings(current_environment());
  const JobSpec spec{.repository_name = repository_name,
                     .share_credentials = true,
                     .share_compiles = !linux_side.objects.empty(),
                     .compile_options = linux_side.options};
  // wine shows the sandbox's files as drive Z. Its locks and Linux's do not see each other, so wine has its
  // own ledger.
  return serve_in(
      TRY(set_up_windows_job(spec, {"/C:/a", "/C:/hostedtoolcache/windows", "/Z:" + shared_tools + "/wine",
                                    "/Z:" + linux_side.objects, "/Z:" + linux_side.ledger + "/wine"})));
}

Result<> dispatch(const Strings& arguments) {
  if (arguments == Strings{"outer"}) return run_on_host();
  if (arguments.size() == 3 && arguments[0] == "inner") return run_under_wine(arguments[1], arguments[2]);
  // The engine runs this command to check that the agent was uploaded completely.
  if (arguments == Strings{"ready"}) return {};
  return fail("this is an internal program that only wheelmill should start").help("see `wheelmill --help`");
}

}  // namespace
}  // namespace wheelmill::agent

int wmain(int count, wchar_t** arguments) {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) _setmode(stream, O_BINARY);
  wheelmill::Strings words;
  for (int i = 1; i < count; ++i) words.push_back(wheelmill::win32::narrow(arguments[i]));
  if (const auto status = wheelmill::compile::run_in_role(words)) {
    if (!*status)
      wheelmill::best_effort(wheelmill::write_all(STDERR_FILENO, "wheelmill: " + render(status->error())));
    return status->value_or(1);
  }
  // As on GitHub, make programs write UTF-8, and keep a crash from opening a dialog that waits for a click.
  SetConsoleCP(CP_UTF8);
  SetConsoleOutputCP(CP_UTF8);
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
  wheelmill::agent::leave(wheelmill::agent::dispatch(words));
}
