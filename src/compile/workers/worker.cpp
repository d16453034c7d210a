#include "compile/workers/worker.hpp"

#include <algorithm>
#include <csignal>

#include "compile/child.hpp"
#include "compile/executor/local_executor.hpp"
#include "compile/heartbeat.hpp"
#include "compile/workers/task_files.hpp"

namespace wheelmill::compile {
namespace {

// The directory of one task on the worker.
struct TaskPlace {
  const RemoteTask& remote;
  std::string root;

  std::string files() const { return root + "/files"; }
  // The job's whole path is repeated, so that a path with ".." still has the same end.
  std::string working_directory() const { return root + "/job" + remote.directory; }

  Strings arguments() const {
    auto words = remote.arguments;
    for (auto& word : words) {
      if (word.starts_with(remote.scratch + "/")) word.replace(0, remote.scratch.size(), files());
    }
    return words;
  }

  Result<std::string> with_jobs_paths(std::string contents) const {
    const auto unique_name = file_name(root);
    if (!contents.contains(unique_name)) return contents;
    if (!contents.contains('\0'))
      contents = replace_all(replace_all(contents, root + "/job", ""), files(), remote.scratch);
    if (contents.contains(unique_name)) return fail("the output names a directory of the worker");
    return contents;
  }

  Result<std::string> pack_outputs() const {
    Strings contents;
    for (const auto& name : remote.outputs) {
      const auto path = join_path(files(), name);
      // The worker is not confined as the tool is, so it must not follow a link that the tool made.
      if (!is_plain_file_name(name) || real_path(path) != path || !is_file(path))
        return fail("it did not write {}", name);
      contents.push_back(TRY(with_jobs_paths(TRY(read_file(path)))));
    }
    return pack_files(contents);
  }
};

// Slurm signals every process of a job that it ends, and the tool may be the first to die.
bool was_interrupted(int status) {
  return status == 128 + SIGTERM || status == 128 + SIGINT || status == 128 + SIGHUP;
}

}  // namespace

Result<std::string> Worker::answer(std::string_view request, MessageStream& pool,
                                   const std::stop_token& stop) const {
  const auto decoded = codec::decode<WorkerRequest>(request);
  if (!decoded) return fail("the worker does not understand the request");
  if (const auto* install = std::get_if<InstallTool>(&*decoded)) {
    Result<> usable;
    if (!tools_.has(install->tool)) {
      const auto packed = pool.send("") ? pool.receive() : std::nullopt;
      if (!packed) return fail("the tool was not sent");
      usable = tools_.add(install->tool, *packed);
    }
    if (usable) usable = check_loads(install->tool);
    return usable ? "" : usable.error().message;
  }
  if (const auto* task = std::get_if<RemoteTask>(&*decoded)) {
    const auto inputs = pool.receive();
    if (!inputs) return fail("the inputs were not sent");
    auto pulses =
        repeat_every(pulse_seconds, [&] { pool.send_value(PoolMessage{PoolMessage::Kind::still_running}); });
    const auto outcome = run(*task, *inputs, stop);
    pulses = {};
    if (!outcome && outcome.error().kind == Error::Kind::interrupted) return std::unexpected(outcome.error());
    pool.send_value(
        outcome ? *outcome
                : PoolMessage{.kind = PoolMessage::Kind::failed, .standard_error = outcome.error().message});
    return "";
  }
  while (sleep_unless_stopped(pulse_seconds, stop)) pool.send("");
  return "";
}

Command Worker::confined(const ToolFiles& tool, const std::string& writable, const Strings& arguments) const {
  const auto directory = tools_.directory_of(tool);
  Command command{{settings_.launcher, "confined", writable, join_path(directory, tool.front().first)},
                  StringMap{{"LD_LIBRARY_PATH", directory}, {"TMPDIR", writable}}};
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  return command;
}

// With these variables, the dynamic loader resolves every symbol, and does not run the program.
Result<> Worker::check_loads(const ToolFiles& tool) const {
  if (tool.empty()) return fail("the tool has no files");
  const auto scratch = TRY(TemporaryDirectory::create(directory_));
  auto command = confined(tool, scratch.path(), {"--version"});
  if (command.environment)
    command.environment->insert({{"LD_TRACE_LOADED_OBJECTS", "1"}, {"LD_BIND_NOW", "1"}, {"LD_WARN", "1"}});
  const auto listed = TRY(capture_child(command));
  const auto text = replace_all(listed.output + listed.error, tools_.directory_of(tool) + "/", "");
  auto lines = split_lines(text);
  std::erase_if(lines, [&](auto line) {
    return !line.contains("not found") && !line.contains("undefined") &&
           (listed.status == 0 || line.contains("(0x"));
  });
  if (listed.status == 0 && lines.empty()) return {};
  auto cause = lines.empty() ? "it failed without a message" : trim(lines.front());
  if (cause.starts_with("error: ")) cause.remove_prefix(7);
  return fail("{}", cause);
}

Result<PoolMessage> Worker::run(const RemoteTask& remote, std::string_view inputs,
                                const std::stop_token& stop) const {
  if (remote.tool.empty() || !remote.directory.starts_with('/') ||
      remote.directory != normal_path(remote.directory))
    return fail("the task is invalid");
  const auto root = TRY(TemporaryDirectory::create(directory_));
  const TaskPlace place{remote, root.path()};
  TRY(make_directories(place.files()));
  TRY(make_directories(place.working_directory()));
  TRY(write_packed_files(inputs, place.files(), remote.inputs));

  Task task{.command = confined(remote.tool, place.root, place.arguments()),
            .source = remote.title,
            .default_bytes = remote.needs.memory_bytes};
  task.command.directory = place.working_directory();
  if (auto& environment = task.command.environment)
    environment->insert(remote.environment.begin(), remote.environment.end());
  LauncherStatus status("");
  CpuSlot slot(settings_, status);
  LocalStorage no_peaks("");
  const auto ran = TRY(LocalExecutor(no_peaks, {.stop = stop, .prints_notes = false}).run(task, slot));
  slot.release();
  if (was_interrupted(ran.captured.status))
    return fail("the tool was interrupted").as(Error::Kind::interrupted);
  if (ran.captured.status != 0)
    return fail("it ended with status {}: {}", ran.captured.status, trim(ran.captured.error));
  return PoolMessage{PoolMessage::Kind::succeeded,
                     TRY(place.pack_outputs()),
                     TRY(place.with_jobs_paths(ran.captured.output)),
                     TRY(place.with_jobs_paths(ran.captured.error)),
                     ran.cpu_milliseconds,
                     ran.peak_bytes};
}

}  // namespace wheelmill::compile
