#include "actions/setup/job_python.hpp"

#include <algorithm>

#include "actions/setup/conda_client.hpp"
#include "base/files.hpp"
#include "base/glob.hpp"

namespace wheelmill::actions {
namespace {

constexpr std::string_view copy_script =
#include "setup/copy_python.py.inc"
    ;
constexpr std::string_view windows_copy_script =
#include "setup/copy_windows_python.py.inc"
    ;

// Returns the Pythons in the range that have their C headers, as GitHub's Pythons do. The newest comes first,
// and the system's Python comes last.
Result<std::vector<Python>> find_pythons(Step& step, const Strings& prefixes, const VersionRange& range) {
  const bool is_windows = step.place().is_windows();
  const auto* headers = is_windows ? "" : range.free_threaded ? "python3*t/" : "python3*[0-9m]/";
  std::string patterns;
  for (const auto& prefix : prefixes)
    patterns += fmt::format("{}/include/{}patchlevel.h\n", escape_glob(prefix), headers);
  std::vector<Python> found;
  for (const auto& header : TRY(step.job().find_files({patterns, step.place().workspace}))) {
    const auto contents = TRY(step.job().read_file(header));
    const auto words = split_words(contents);
    const auto name = std::ranges::find(words, "PY_VERSION");
    if (words.end() - name < 2) continue;
    const auto text = replace_all(name[1], "\"", "");
    const auto version = parse_full_version(text);
    if (!version || !contains(range, *version)) continue;
    const Python python{header.substr(0, header.rfind("/include/")), text, *version, range.free_threaded,
                        is_windows};
    // On Windows, both kinds of Python have the same headers.
    if (!is_windows || !TRY(step.find_files(escape_glob(python.interpreter()))).empty())
      found.push_back(python);
  }
  std::ranges::stable_sort(found, std::greater(), [](const Python& python) {
    return std::pair(python.prefix != "/usr", python.version.numbers);
  });
  return found;
}

// Each installation has its own directory. Once it is complete, a file called "prefix" there names its
// prefix.
std::string installs(const Step& step) { return step.place().shared_tools + "/python"; }

Result<Strings> installed_prefixes(Step& step) {
  Strings prefixes;
  for (const auto& file : TRY(step.find_files(escape_glob(installs(step)) + "/*/prefix"))) {
    prefixes.push_back(join_path(parent_path(file), TRY(step.job().read_file(file))));
  }
  return prefixes;
}

// Returns the new prefix, relative to `directory`.
Result<std::string> install_with(Step& step, const std::string& client, const VersionRange& range,
                                 const std::string& directory) {
  const auto& interval = range.intervals.back();
  const auto specifier = to_specifier(interval);
  if (client == "uv") {
    const bool is_windows = step.place().is_windows();
    auto command = is_windows
                       ? Strings{"uv", "python", "install", "--no-bin", "--no-registry"}
                       : Strings{"env", "UV_PYTHON_BIN_DIR=" + directory + "/bin", "uv", "python", "install"};
    command.insert(command.end(),
                   {"--install-dir", directory,
                    range.free_threaded ? fmt::format("3.{}t", std::max<int64_t>(interval.low[1], 13))
                                        : "cpython" + specifier});
    TRY(step.run(command));
    const auto headers =
        TRY(step.find_files(escape_glob(directory) + "/cpython-3.*.*/include/**/patchlevel.h"));
    if (headers.empty()) return fail("uv installed no Python headers");
    return std::string(split(headers.front().substr(directory.size() + 1), '/').front());
  }
  TRY(install_from_conda_forge(step, client, "create", directory + "/conda",
                               {"python" + specifier, range.free_threaded ? "python-freethreading" : "pip"}));
  return "conda";
}

Result<> install(Step& step, const VersionRange& range, Strings& problems) {
  Strings clients;
  if (step.run({"uv", "--version"})) clients.emplace_back("uv");
  if (const auto conda = find_conda_client(step)) clients.push_back(*conda);
  for (const auto& client : clients) {
    const auto specifier = to_specifier(range.intervals.back());
    const auto directory = join_path(installs(step), random_name());
    step.log(fmt::format("Installing Python {} with {}, once for all later jobs", specifier, client));
    const auto prefix = install_with(step, client, range, directory);
    if (prefix) return step.job().write_file(directory + "/prefix", *prefix);
    problems.push_back(prefix.error().message);
    best_effort(step.job().make_directory({directory, true}));
    if (step.stop().stop_requested()) break;
  }
  return {};
}

// Copies the best matching Python that can be copied into the job, and returns the copy.
Result<std::optional<Python>> copy_first(Step& step, const Strings& prefixes, const VersionRange& range,
                                         Strings& problems) {
  for (const auto& python : TRY(find_pythons(step, prefixes, range))) {
    Python copy = python;
    copy.prefix = fmt::format("{}/Python/{}/{}{}", own_tools_directory(step), python.text,
                              to_lower(step.place().arch), python.free_threaded ? "-freethreaded" : "");
    if (!TRY(step.find_files(escape_glob(copy.interpreter()))).empty()) return copy;
    const auto copied =
        step.run({python.interpreter(), "-I", "-c",
                  std::string(python.is_windows ? windows_copy_script : copy_script), copy.prefix});
    if (copied) {
      step.log(fmt::format("Python {} from {}", python.text, step.place().for_workflow(python.prefix)));
      return copy;
    }
    problems.push_back(fmt::format("cannot use {}: {}", python.interpreter(), copied.error().message));
  }
  return std::nullopt;
}

}  // namespace

std::string own_tools_directory(const Step& step) {
  // On a Windows host, all jobs share the tool cache.
  return step.place().is_windows() ? step.place().temp + "/tools" : step.place().tool_cache;
}

Result<Python> provide_python(Step& step, const std::string& wanted, const VersionRange& range) {
  Strings problems;
  if (auto python = TRY(copy_first(step, step.place().python_prefixes, range, problems))) return *python;
  if (!step.services().offline) {
    const auto lock = TRY(step.lock(installs(step) + "/lock", "another job that is installing a Python"));
    if (TRY(find_pythons(step, TRY(installed_prefixes(step)), range)).empty())
      TRY(install(step, range, problems));
  }
  if (auto python = TRY(copy_first(step, TRY(installed_prefixes(step)), range, problems))) return *python;

  problems.insert(problems.begin(), fmt::format("this machine has no Python {} with its headers", wanted));
  if (wanted == "3.1" || wanted == "3.2") {
    return fail("{}", problems.front()).help("YAML reads {0}0 as {0}: put the version in quotes", wanted);
  }
  return fail("{}", join(problems, "\n"))
      .help("install one, or put uv, micromamba or conda on your PATH and run without --offline");
}

}  // namespace wheelmill::actions
