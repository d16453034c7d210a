// actions/setup-python. It uses a Python that the machine has, or installs one that later jobs reuse. Each
// job gets its own copy, so packages that one job installs do not affect another.
#include <algorithm>

#include "actions/builtins.hpp"
#include "actions/setup/conda_client.hpp"
#include "actions/setup/python_versions.hpp"
#include "actions/step.hpp"
#include "base/files.hpp"
#include "base/glob.hpp"

namespace wheelmill::actions {
namespace {

constexpr std::string_view copy_script =
#include "setup/copy_python.py.inc"
    ;

struct Python {
  std::string prefix;
  std::string text;  // The version as text.
  PythonVersion version;
  bool free_threaded = false;

  std::string interpreter() const {
    return fmt::format("{}/bin/python{}.{}{}", prefix, version.numbers[0], version.numbers[1],
                       free_threaded ? "t" : "");
  }
};

// Returns the Pythons in the range that have their C headers, as GitHub's Pythons do. The newest comes first,
// and the system's Python comes last.
Result<std::vector<Python>> find_pythons(Step& step, const Strings& prefixes, const PythonRange& range) {
  std::string patterns;
  for (const auto& prefix : prefixes)
    patterns += fmt::format("{}/include/python3*{}/patchlevel.h\n", escape_glob(prefix),
                            range.free_threaded ? "t" : "[0-9m]");
  std::vector<Python> found;
  for (const auto& header : TRY(step.find_files(patterns))) {
    const auto contents = TRY(step.job().read_file(header));
    const auto words = split_words(contents);
    const auto name = std::ranges::find(words, "PY_VERSION");
    if (words.end() - name < 2) continue;
    const auto text = replace_all(name[1], "\"", "");
    const auto version = parse_python_version(text);
    if (version && contains(range, *version)) {
      found.push_back({parent_path(parent_path(parent_path(header))), text, *version, range.free_threaded});
    }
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
Result<std::string> install_with(Step& step, const std::string& client, const PythonRange& range,
                                 const std::string& directory) {
  const auto& interval = range.intervals.back();
  const auto specifier = to_specifier(interval);
  if (client == "uv") {
    TRY(step.run({"env", "UV_PYTHON_BIN_DIR=" + directory + "/bin", "uv", "python", "install",
                  "--install-dir", directory,
                  range.free_threaded ? fmt::format("3.{}t", std::max<int64_t>(interval.low[1], 13))
                                      : "cpython" + specifier}));
    const auto headers =
        TRY(step.find_files(escape_glob(directory) + "/cpython-3.*.*/include/*/patchlevel.h"));
    if (headers.empty()) return fail("uv installed no Python headers");
    return std::string(split(headers.front().substr(directory.size() + 1), '/').front());
  }
  TRY(install_from_conda_forge(step, client, "create", directory + "/conda",
                               {"python" + specifier, range.free_threaded ? "python-freethreading" : "pip"}));
  return "conda";
}

Result<> install(Step& step, const PythonRange& range, Strings& problems) {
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
Result<std::optional<Python>> copy_first(Step& step, const Strings& prefixes, const PythonRange& range,
                                         Strings& problems) {
  for (const auto& python : TRY(find_pythons(step, prefixes, range))) {
    Python copy = python;
    copy.prefix = fmt::format("{}/Python/{}/{}{}", step.place().tool_cache, python.text,
                              to_lower(step.place().arch), python.free_threaded ? "-freethreaded" : "");
    if (!TRY(step.find_files(escape_glob(copy.interpreter()))).empty()) return copy;
    const auto copied = step.run({python.interpreter(), "-I", "-c", std::string(copy_script), copy.prefix});
    if (copied) {
      step.log(fmt::format("Python {} from {}", python.text, python.prefix));
      return copy;
    }
    problems.push_back(fmt::format("cannot use {}: {}", python.interpreter(), copied.error().message));
  }
  return std::nullopt;
}

Result<Python> provide(Step& step, const std::string& wanted) {
  auto range = TRY(parse_python_range(wanted));
  range.prereleases |= TRY(step.flag("allow-prereleases"));
  range.free_threaded |= TRY(step.flag("freethreaded"));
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

Result<Strings> wanted_ranges(Step& step) {
  const auto given = step.input("python-version");
  if (!given.empty()) return ranges_in_file("", given);
  const auto file = step.input("python-version-file");
  if (file.empty())
    return ranges_in_file("", step.job().read_file(step.resolve(".python-version")).value_or(""));
  return ranges_in_file(file, TRY(step.job().read_file(step.resolve(file))));
}

Result<> check_python_input(std::string_view name, std::string_view lines) {
  if (!equal_ignoring_case(name, "python-version")) return {};
  for (const auto& range : ranges_in_file("", lines)) TRY(parse_python_range(range));
  return {};
}

void add_to_environment(Step& step, const Python& python) {
  for (const char* name : {"pythonLocation", "Python_ROOT_DIR", "Python2_ROOT_DIR", "Python3_ROOT_DIR"}) {
    step.export_variable(name, python.prefix);
  }
  step.export_variable("PKG_CONFIG_PATH", python.prefix + "/lib/pkgconfig");
  const auto libraries = step.variable("LD_LIBRARY_PATH");
  step.export_variable("LD_LIBRARY_PATH",
                       python.prefix + "/lib" + (libraries.empty() ? "" : ":" + libraries));
  step.add_path(python.prefix);
  step.add_path(python.prefix + "/bin");
}

Result<> run_setup_python(Step& step) {
  const auto architecture = step.input("architecture");
  if (!architecture.empty() && !equal_ignoring_case(architecture, step.place().arch)) {
    return fail("the built-in actions/setup-python has no Python for {} on {}", architecture,
                step.place().arch);
  }
  const auto ranges = TRY(wanted_ranges(step));
  if (ranges.empty()) step.warn("no Python version is given, so the one on the PATH will be used");
  for (const auto& wanted : ranges) {
    const auto python = TRY(provide(step, wanted));
    if (TRY(step.flag("update-environment"))) add_to_environment(step, python);
    if (const auto pip = step.input("pip-version"); !pip.empty()) {
      TRY(step.run({python.interpreter(), "-m", "pip", "install", "--quiet", "pip==" + pip}));
    }
    step.set_output("python-version", python.text + (python.free_threaded ? "t" : ""));
    step.set_output("python-path", python.prefix + "/bin/python");
  }
  if (!step.input("cache").empty()) step.set_output("cache-hit", "false");
  return {};
}

}  // namespace

Implementation setup_python() {
  return {.run = run_setup_python, .check = check_python_input, .needs_linux = true};
}

}  // namespace wheelmill::actions
