#include "compile/workers/portable_task.hpp"

#include <fcntl.h>

#include <algorithm>
#include <array>

#include "compile/hasher.hpp"
#include "compile/key/toolchain.hpp"
#include "compile/workers/task_files.hpp"

namespace wheelmill::compile {
namespace {

// A script names other programs by their paths on the job's machine.
bool is_native_program(const std::string& path) {
  std::array<char, 4> magic{};
  const auto file = open_file(path, O_RDONLY);
  return file && read_some(file->get(), magic) && magic == std::array{'\x7f', 'E', 'L', 'F'};
}

// cicc prefers $PWD, if that is a name of the working directory.
Result<std::string> directory_as_named(const StringMap& environment) {
  auto named = value_or(environment, "PWD");
  auto real = TRY(current_directory());
  if (!named.starts_with('/') || real_path(named) != real) return real;
  if (named != normal_path(named)) return fail("$PWD is not in its shortest form");
  return named;
}

Result<Strings> names_in(const std::string& scratch, const Strings& paths) {
  Strings names;
  for (const auto& path : paths) {
    if (path != scratch + "/" + names.emplace_back(file_name(path)))
      return fail("its files are in several directories");
  }
  return names;
}

}  // namespace

Result<PortableTask> make_portable(const Task& task, const std::string& digest_cache) {
  const auto& command = task.command;
  if (!task.files || !command.environment) return fail("it may read any of the job's files");
  if (!is_native_program(command.program)) return fail("{} is a script", task.tool());
  // The worker's paths could not be taken out of this binary format.
  if (task.tool() == "cicc" && !task.files->outputs.front().ends_with(".ptx"))
    return fail("cicc writes code for link-time optimisation");

  PortableTask portable{.tool_paths = TRY(libraries_of(command.program, *command.environment))};
  portable.tool_paths.insert(portable.tool_paths.begin(), command.program);
  auto& remote = portable.remote;
  for (const auto& path : portable.tool_paths)
    remote.tool.emplace_back(file_name(path), TRY(cached_file_digest(path, digest_cache)));
  remote.arguments.assign(command.arguments.begin() + 1, command.arguments.end());
  for (const auto& name : task.files->variables) {
    if (command.environment->contains(name)) remote.environment[name] = value_or(*command.environment, name);
  }
  remote.directory = TRY(directory_as_named(*command.environment));
  const auto& first = task.files->inputs.front();
  remote.scratch = first.substr(0, first.rfind('/'));
  remote.inputs = TRY(names_in(remote.scratch, task.files->inputs));
  remote.outputs = TRY(names_in(remote.scratch, task.files->outputs));
  return portable;
}

Result<std::string> pack_tool(const PortableTask& task) {
  Strings contents;
  for (const auto& path : task.tool_paths) contents.push_back(TRY(read_file(path)));
  return pack_files(contents);
}

Result<std::string> pack_inputs(const PortableTask& task) {
  Strings contents;
  for (const auto& name : task.remote.inputs) {
    auto text = TRY(read_file(join_path(task.remote.scratch, name)));
    contents.push_back(name.ends_with(".ptx") ? TRY(with_source_times(text)) : std::move(text));
  }
  return pack_files(contents);
}

Result<std::string> with_source_times(std::string_view ptx) {
  constexpr std::string_view directive = "\n\t.file\t";
  std::string changed;
  for (size_t start = 0; (start = ptx.find(directive)) != std::string_view::npos;) {
    const size_t end = std::min(ptx.find('\n', start + 1), ptx.size());
    const auto parts = split(ptx.substr(start, end - start), '"');
    changed += ptx.substr(0, end);
    ptx.remove_prefix(end);
    if (parts.size() != 3 || parts[1].contains('\\')) return fail("a source file's name has an escape");
    const auto file = parts[2].empty() ? file_info(std::string(parts[1])) : std::nullopt;
    if (!file) continue;
    // ptxas takes 0 to mean that it should look at the file.
    const int64_t seconds = file->modified_ns / 1'000'000'000;
    if (seconds <= 0 || file->size == 0) return fail("a source file has no time");
    changed += fmt::format(", {}, {}", seconds, file->size);
  }
  return changed.append(ptx);
}

}  // namespace wheelmill::compile
