// astral-sh/setup-uv.
#include "actions/builtins.hpp"
#include "actions/setup/job_python.hpp"
#include "actions/setup/job_uv.hpp"
#include "actions/setup/version_files.hpp"
#include "actions/step.hpp"
#include "base/files.hpp"

namespace wheelmill::actions {
namespace {

std::string uv_directory(const Step& step) { return step.resolve(step.input("working-directory")); }

// The action's paths are relative to its `working-directory`.
std::string uv_path(const Step& step, const std::string& path) {
  return step.resolve(
      path.starts_with('~') ? path : join_path(uv_directory(step), step.place().from_workflow(path)));
}

Result<VersionRange> parse_uv_range(std::string_view text) {
  auto range = parse_version_range(text == "latest" || text == "latest-known" ? "*" : text);
  if (range) return *std::move(range);
  return fail("invalid uv version \"{}\"", text).help("write it as '0.9.5', '0.9.x', '>=0.9' or 'latest'");
}

Result<std::string> wanted_uv(Step& step) {
  if (auto given = step.input("version"); !given.empty()) return given;
  for (const char* input : {"version-file", "uv-file", "pyproject-file"}) {
    const auto file = step.input(input);
    if (file.empty()) continue;
    auto range = TRY(uv_range_in_file(file, TRY(step.job().read_file(uv_path(step, file)))));
    if (range.empty()) return fail("{} names no version of uv", file);
    return range;
  }
  if (step.is_before({5, 2})) return "latest";
  for (const char* file : {"uv.toml", "pyproject.toml"}) {
    const auto range = uv_range_in_file(file, step.job().read_file(uv_path(step, file)).value_or(""));
    if (!range) step.warn(range.error().message);
    if (range && !range->empty()) return range;
  }
  return "latest";
}

Result<Uv> choose_uv(Step& step) {
  const auto wanted = TRY(wanted_uv(step));
  auto range = TRY(parse_uv_range(wanted));
  const auto strategy = step.input("resolution-strategy");
  if (strategy != "highest" && strategy != "lowest" && !strategy.empty())
    return fail(R"(invalid input "resolution-strategy": got "{}", expected highest or lowest)", strategy);
  if (const auto low = range.intervals.front().low; strategy == "lowest" && low != Version{})
    range.intervals = {{low, {low[0], low[1], low[2] + 1}}};
  return provide_uv(step, wanted, range);
}

void set_uv_directories(Step& step, const Uv& uv) {
  const auto add_path = [&](const std::string& directory) {
    if (step.variable("UV_NO_MODIFY_PATH").empty()) step.add_path(directory);
  };
  for (const auto& [input, variable] : StringMap{{"cache-local-path", "UV_CACHE_DIR"},
                                                 {"tool-bin-dir", "UV_TOOL_BIN_DIR"},
                                                 {"tool-dir", "UV_TOOL_DIR"}}) {
    if (const auto path = step.input(input); !path.empty())
      step.export_variable(variable, step.place().for_workflow(uv_path(step, path)));
  }
  const auto tools = step.variable("UV_TOOL_BIN_DIR");
  add_path(tools.empty() ? step.home() + "/.local/bin" : tools);
  add_path(uv.directory);
  if (!step.is_before({7, 1}) && step.variable("UV_PYTHON_INSTALL_DIR").empty())
    step.export_variable("UV_PYTHON_INSTALL_DIR",
                         step.place().for_workflow(step.place().temp + "/uv-python-dir"));
}

// Left alone, uv would download a Python that is not on the PATH, in every job. So the job gets the Python
// that setup-python would give it, under its versioned name only, which leaves `python` as it is. If there is
// none, or on Windows, uv decides what to do.
Result<> offer_python(Step& step, const Uv& uv, const std::string& wanted) {
  const auto range = parse_python_range(wanted);
  if (!range || step.place().is_windows() ||
      step.run({uv.directory + "/uv", "python", "find", "--no-project", wanted}, step.place().temp))
    return {};
  const auto python = provide_python(step, wanted, *range);
  if (python) TRY(step.run({"ln", "-sf", python->interpreter(), uv.directory + "/"}));
  return {};
}

Result<> activate_environment(Step& step, const Uv& uv) {
  if (!step.variable("UV_NO_MODIFY_PATH").empty())
    return fail("UV_NO_MODIFY_PATH cannot be set when the action activates an environment");
  const auto path = uv_path(step, step.input("venv-path").empty() ? ".venv" : step.input("venv-path"));
  Strings command{uv.directory + "/uv", "venv", path};
  // Before 0.8, uv has no such option and always replaces an existing environment.
  if (uv.version >= Version{0, 8, 0}) command.emplace_back("--clear");
  if (TRY(step.flag("no-project"))) command.emplace_back("--no-project");
  TRY(step.run(command, uv_directory(step)));
  step.add_path(path + (step.place().is_windows() ? "/Scripts" : "/bin"));
  step.export_variable("VIRTUAL_ENV", step.place().for_workflow(path));
  step.set_output("venv", step.place().for_workflow(path));
  return {};
}

std::string python_version_of(Step& step, const Uv& uv) {
  const auto python = step.run({uv.directory + "/uv", "--quiet", "python", "find"}, uv_directory(step));
  const auto answer = python ? step.run({*python, "--version"}).value_or("") : "";
  return answer.starts_with("Python ") ? answer.substr(answer.find(' ') + 1) : "unknown";
}

Result<> run_setup_uv(Step& step) {
  const auto uv = TRY(choose_uv(step));
  set_uv_directories(step, uv);
  const auto python = step.input("python-version");
  if (!python.empty()) {
    step.export_variable("UV_PYTHON", python);
    TRY(offer_python(step, uv, python));
  }
  // Version 5 has no `activate-environment`. It activates one whenever `python-version` is set.
  if (step.version().major == 5 ? !python.empty() : TRY(step.flag("activate-environment")))
    TRY(activate_environment(step, uv));

  step.set_output("uv-version", dotted(uv.version));
  const auto* extension = step.place().is_windows() ? ".exe" : "";
  step.set_output("uv-path", step.place().for_workflow(uv.directory + "/uv" + extension));
  step.set_output("uvx-path", step.place().for_workflow(uv.directory + "/uvx" + extension));
  step.set_output("python-version", python.empty() ? python_version_of(step, uv) : python);
  if (step.input("enable-cache") != "false") step.set_output("cache-hit", "false");
  return {};
}

Result<> check_uv_input(std::string_view name, std::string_view value) {
  if (equal_ignoring_case(name, "version") && !trim(value).empty()) TRY(parse_uv_range(trim(value)));
  return {};
}

}  // namespace

Implementation setup_uv() {
  return {.run = run_setup_uv, .check = check_uv_input, .needs_linux = true, .also_runs_on_windows = true};
}

}  // namespace wheelmill::actions
