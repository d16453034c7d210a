#include "actions/setup/job_uv.hpp"

#include <algorithm>

#include "actions/setup/conda_client.hpp"
#include "actions/setup/job_python.hpp"
#include "base/files.hpp"
#include "base/glob.hpp"

namespace wheelmill::actions {
namespace {

// Prints the version and path of the uv in each directory of the arguments and the PATH. It skips a version
// manager's shim, because a shim may run another version once the job's PATH changes.
constexpr std::string_view list_uv_script = R"sh(IFS=:
for directory in "$@" $PATH; do
  [ -x "$directory/uv" ] && [ "$(head -c 2 "$directory/uv")" != '#!' ] &&
    "$directory/uv" --version 2>/dev/null | { IFS=' ' read -r _ version _ && echo "$version $directory/uv"; }
done
true)sh";

struct UvProgram {
  std::string path;
  FullVersion version;
};

// Each installation has its own directory, and a file called "complete" there once it can be used.
std::string uv_installs(const Step& step) { return step.place().shared_tools + "/uv"; }

// Gives the same lines as `list_uv_script`.
Result<std::string> list_uv_on_windows(Step& step, Strings directories) {
  const auto path = step.place().from_workflow(replace_all(step.variable("PATH"), ";", "\n"));
  for (const auto directory : split_lines(path)) directories.emplace_back(directory);
  std::string patterns;
  for (const auto& directory : directories) {
    if (directory.starts_with('/')) patterns += escape_glob(directory) + "/uv.exe\n";
  }
  std::string listing;
  for (const auto& program : TRY(step.job().find_files({patterns, step.place().workspace}))) {
    const auto answer = step.run({program, "--version"}).value_or("");
    if (const auto words = split_words(answer); words.size() > 1)
      listing += fmt::format("{} {}\n", words[1], program);
  }
  return listing;
}

// The newest comes first.
Result<std::vector<UvProgram>> find_uv_programs(Step& step) {
  const bool is_windows = step.place().is_windows();
  auto command = is_windows ? Strings{} : Strings{"sh", "-c", std::string(list_uv_script), "sh"};
  for (const auto& file : TRY(step.find_files(escape_glob(uv_installs(step)) + "/*/complete")))
    command.push_back(parent_path(file) + "/bin");
  for (const auto& prefix : step.place().python_prefixes)
    command.push_back(prefix + (is_windows ? "/Scripts" : "/bin"));
  const auto listing = TRY(is_windows ? list_uv_on_windows(step, command) : step.run(command));
  std::vector<UvProgram> found;
  for (const auto line : split_lines(listing)) {
    const size_t space = line.find(" /");
    const auto version = parse_full_version(line.substr(0, space));
    if (version && space != std::string_view::npos)
      found.push_back({std::string(line.substr(space + 1)), *version});
  }
  std::ranges::stable_sort(found, std::greater(), [](const UvProgram& uv) { return uv.version.numbers; });
  return found;
}

// Tries pip, another uv and conda in turn. Each puts the program in `directory`/bin.
Result<> install_uv(Step& step, const std::string& requirement, const std::string& directory,
                    const std::vector<UvProgram>& others) {
  std::vector<Strings> commands{{step.place().is_windows() ? "python" : "python3", "-m", "pip", "install",
                                 "--quiet", "--only-binary=uv"}};
  if (!others.empty())
    commands.push_back({others.front().path, "pip", "install", "--quiet", "--only-binary=uv"});
  Strings problems;
  const auto succeeded = [&](const auto& result) {
    if (result) return true;
    problems.push_back(result.error().message);
    best_effort(step.job().make_directory({directory, true}));
    return false;
  };
  for (auto& command : commands) {
    command.insert(command.end(), {"--target", directory, requirement});
    // The workspace may have settings that require a version of uv.
    if (succeeded(step.run(command, step.place().temp))) return {};
  }
  const auto conda = step.place().is_windows() ? std::nullopt : find_conda_client(step);
  if (conda && succeeded(install_from_conda_forge(step, *conda, "create", directory, {requirement})))
    return {};
  return fail("cannot install {}: {}", requirement, join(problems, "\n"))
      .help("put that version of uv on your PATH, or pass --no-builtin to download it from GitHub");
}

Result<UvProgram> find_or_install_uv(Step& step, const std::string& wanted, const VersionRange& range) {
  const auto fits = [&](const UvProgram& uv) { return contains(range, uv.version); };
  auto programs = TRY(find_uv_programs(step));
  if (std::ranges::none_of(programs, fits) && !step.services().offline) {
    const auto lock = TRY(step.lock(uv_installs(step) + "/lock", "another job that is installing uv"));
    programs = TRY(find_uv_programs(step));
    if (std::ranges::none_of(programs, fits)) {
      const auto directory = join_path(uv_installs(step), random_name());
      step.log(fmt::format("Installing uv {}, once for all later jobs", wanted));
      TRY(install_uv(step, "uv" + to_specifier(range.intervals.back()), directory, programs));
      TRY(step.job().write_file(directory + "/complete", ""));
      programs = TRY(find_uv_programs(step));
    }
  }
  if (const auto found = std::ranges::find_if(programs, fits); found != programs.end()) return *found;
  return fail("this machine has no uv that matches \"{}\"", wanted)
      .help("put one on your PATH, or run once without --offline");
}

}  // namespace

Result<Uv> provide_uv(Step& step, const std::string& wanted, const VersionRange& range) {
  const auto program = TRY(find_or_install_uv(step, wanted, range));
  const auto version = dotted(program.version.numbers);
  step.log(fmt::format("uv {} from {}", version, step.place().for_workflow(program.path)));
  const auto directory =
      fmt::format("{}/uv/{}/{}", own_tools_directory(step), version, to_lower(step.place().arch));
  if (step.place().is_windows()) {
    TRY(step.job().make_directory({directory}));
    TRY(step.run({"cmd", "/d", "/c", "copy", "/y", parent_path(program.path) + "/uv*.exe", directory}));
  } else if (TRY(step.find_files(escape_glob(directory) + "/uv")).empty()) {
    // A container is lent only uv itself, so uvx is a script.
    TRY(step.job().write_file(directory + "/uvx", "#!/bin/sh\nexec \"${0%/*}/uv\" tool run \"$@\"\n", 0777));
    TRY(step.run({"ln", "-s", program.path, directory + "/uv"}));
  }
  return Uv{directory, program.version.numbers};
}

}  // namespace wheelmill::actions
