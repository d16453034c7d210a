#include "agent/windows/processes.hpp"

#include <mutex>

#include "base/files.hpp"
#include "compile/windows/programs.hpp"

namespace wheelmill::agent {
namespace {

using win32::fail_last;
using win32::find_on_path;

// The job object that contains the job objects of all process trees.
struct AllTrees {
  AllTrees() { win32::set_kill_on_close(all.get(), true); }

  win32::Handle all{CreateJobObjectW(nullptr, nullptr)};
  std::mutex mutex;
  bool ended = false;
};

AllTrees& all_trees() {
  static AllTrees instance;
  return instance;
}

Result<std::string> command_line(const Execute& request) {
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
  return windows_command_line(arguments) + (request.unquoted.empty() ? "" : " " + request.unquoted);
}

}  // namespace

Result<ProcessTree> start_tree(const Execute& request, HANDLE output) {
  const std::lock_guard lock(all_trees().mutex);
  if (all_trees().ended) return fail("the job has ended");
  const auto input = win32::open_null_device();
  win32::NewProcess wanted{
      TRY(command_line(request)), request.environment, request.directory, input.get(), output, output,
      CREATE_NEW_PROCESS_GROUP};
  if (!is_directory(request.directory))
    return fail("cannot run {} in {}: there is no such directory", request.arguments[0],
                to_windows_path(request.directory));
  if (const auto ninja = compile::ninja_directory(wanted.environment))
    win32::set_variable(wanted.environment, "PATH",
                        *ninja + ";" + win32::variable_in(wanted.environment, "PATH"));
  auto made = TRY(win32::create_suspended(wanted, request.arguments[0]));
  ProcessTree tree{std::move(made.process), made.id, win32::own(CreateJobObjectW(nullptr, nullptr))};
  // Assign the outer job object first, so that the tree's job object is nested in it.
  for (auto* job : {all_trees().all.get(), tree.all.get()}) {
    if (AssignProcessToJobObject(job, tree.first.get()) != 0) continue;
    auto failure = fail_last("assign a job object to", request.arguments[0]);
    TerminateProcess(tree.first.get(), 1);
    return failure;
  }
  ResumeThread(made.thread.get());
  return tree;
}

void end_all_trees() {
  const std::lock_guard lock(all_trees().mutex);
  all_trees().ended = true;
  TerminateJobObject(all_trees().all.get(), 1);
}

}  // namespace wheelmill::agent
