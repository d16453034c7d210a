// actions/setup-python.
#include "actions/builtins.hpp"
#include "actions/setup/job_python.hpp"
#include "actions/setup/version_files.hpp"
#include "actions/step.hpp"

namespace wheelmill::actions {
namespace {

// A release that does not know a file's format takes each of its lines for a version, and so fails.
Result<> check_file_format(const Step& step, const std::string& file) {
  const auto added = file.ends_with(".toml")            ? workflow::ActionVersion{4, 7}
                     : file.ends_with(".tool-versions") ? workflow::ActionVersion{5, 5}
                     : file.ends_with("Pipfile")        ? workflow::ActionVersion{6}
                                                        : workflow::ActionVersion{};
  if (!step.is_before(added)) return {};
  return fail("this version of actions/setup-python cannot read {}", file)
      .help("use {} or later", workflow::tag_of(added));
}

Result<Strings> wanted_ranges(Step& step) {
  const auto given = step.input("python-version");
  if (!given.empty()) return ranges_on_lines(given);
  if (step.is_before({4})) return Strings{"3.x"};
  const auto file = step.input("python-version-file");
  if (file.empty())
    return ranges_on_lines(step.job().read_file(step.resolve(".python-version")).value_or(""));
  TRY(check_file_format(step, file));
  return python_ranges_in_file(file, TRY(step.job().read_file(step.resolve(file))));
}

Result<> check_python_input(std::string_view name, std::string_view lines) {
  if (!equal_ignoring_case(name, "python-version")) return {};
  for (const auto& range : ranges_on_lines(lines)) TRY(parse_python_range(range));
  return {};
}

void add_to_environment(Step& step, const Python& python) {
  for (const char* name : {"pythonLocation", "Python_ROOT_DIR", "Python2_ROOT_DIR", "Python3_ROOT_DIR"}) {
    step.export_variable(name, step.place().for_workflow(python.prefix));
  }
  step.export_variable("PKG_CONFIG_PATH", step.place().for_workflow(python.prefix + "/lib/pkgconfig"));
  step.add_path(python.prefix);
  step.add_path(python.prefix + (python.is_windows ? "/Scripts" : "/bin"));
  if (python.is_windows) return;
  const auto libraries = step.variable("LD_LIBRARY_PATH");
  step.export_variable("LD_LIBRARY_PATH",
                       python.prefix + "/lib" + (libraries.empty() ? "" : ":" + libraries));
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
    auto range = TRY(parse_python_range(wanted));
    range.prereleases |= TRY(step.flag("allow-prereleases"));
    range.free_threaded |= TRY(step.flag("freethreaded"));
    const auto python = TRY(provide_python(step, wanted, range));
    if (TRY(step.flag("update-environment"))) add_to_environment(step, python);
    if (const auto pip = step.input("pip-version"); !pip.empty()) {
      TRY(step.run({python.interpreter(), "-m", "pip", "install", "--quiet", "pip==" + pip}));
    }
    step.set_output("python-version", python.text + (python.free_threaded ? "t" : ""));
    step.set_output("python-path", step.place().for_workflow(
                                       python.prefix + (python.is_windows ? "/python.exe" : "/bin/python")));
  }
  if (!step.input("cache").empty()) step.set_output("cache-hit", "false");
  return {};
}

}  // namespace

Implementation setup_python() {
  return {.run = run_setup_python,
          .check = check_python_input,
          .needs_linux = true,
          .also_runs_on_windows = true};
}

}  // namespace wheelmill::actions
