// `wheelmill wheel`: inspects, audits and retags wheels. `wheel pick` is in wheel_pick.cpp.
#include <algorithm>
#include <memory>

#include "base/files.hpp"
#include "cli/commands/wheel_pick.hpp"
#include "cli/options/wheel_sources.hpp"
#include "cli/terminal/output.hpp"
#include "wheel/audit/audit.hpp"
#include "wheel/audit/inspect.hpp"
#include "wheel/audit/torch.hpp"
#include "wheel/packaging/retag.hpp"
#include "wheel/packaging/scanning.hpp"

namespace wheelmill::cli {
namespace {

struct WheelFormat {
  std::string name = "text";
  bool json = false;

  // Returns `options`, followed by --format and --json.
  std::vector<Option> after(std::vector<Option> options) {
    options.push_back({"--format", "FORMAT", "text or json", &name, false, {"text", "json"}});
    options.push_back({"--json", "", "The same as --format json", &json});
    return options;
  }

  Result<bool> is_json() const {
    if (name == "text" || name == "json") return json || name == "json";
    return fail("there is no format \"{}\"", name).help("the formats are text and json");
  }
};

Command wheel_inspect_command() {
  const auto path = std::make_shared<std::string>();
  const auto format = std::make_shared<WheelFormat>();
  return {
      .name = "inspect",
      .description = "Show what a wheel contains and requires",
      .options = format->after({{"wheel", "WHEEL", "The wheel file", path.get(), true}}),
      .examples = {{"Show a wheel's tags, libraries and GPU code",
                    "dist/demo-1.0-cp312-cp312-linux_x86_64.whl"}},
      .run = [path, format]() -> Result<int> {
        const bool json = TRY(format->is_json());
        const auto inspection = TRY(wheel::inspect(*path));
        TRY(json ? print_json(inspection) : print(wheel::inspection_text(inspection)));
        return exit_success;
      },
  };
}

struct AuditArguments {
  Strings paths;
  WheelFormat format;
  std::string torch;
  bool strict = false;
  wheel::AuditOptions options;
};

// Expands each directory to the wheels under it.
Result<Strings> wheels_at(const Strings& paths) {
  Strings wheels;
  for (const auto& path : paths) {
    if (!is_directory(path)) {
      wheels.push_back(path);
      continue;
    }
    const size_t before = wheels.size();
    for (const auto& file : TRY(index::list_files({.paths = {path}}))) {
      if (file.name.ends_with(".whl")) wheels.push_back(file.path);
    }
    if (wheels.size() == before) return no_wheels_in({.paths = {path}});
  }
  return wheels;
}

Result<> print_audit(const std::vector<wheel::Finding>& findings, size_t wheels, bool json) {
  if (json) {
    json::Array items;
    for (const auto& finding : findings) {
      items.emplace_back(json::Object{{"file", finding.file},
                                      {"line", 0},
                                      {"column", 0},
                                      {"rule", finding.rule},
                                      {"severity", to_text(finding.severity)},
                                      {"message", finding.message},
                                      {"help", finding.help}});
    }
    return print_json(json::Object{{"findings", items}});
  }
  std::string text;
  for (const auto& finding : findings) text += render(finding) + "\n";
  const size_t errors = std::ranges::count(findings, wheel::Severity::error, &wheel::Finding::severity);
  return print(fmt::format("{}{}: {}, {}\n", text, count_of(wheels, "wheel"), count_of(errors, "error"),
                           count_of(findings.size() - errors, "warning")));
}

Result<int> audit_wheels(AuditArguments arguments) {
  const bool json = TRY(arguments.format.is_json());
  const auto paths = TRY(wheels_at(arguments.paths));
  wheel::Torch torch;
  if (!arguments.torch.empty()) {
    torch = TRY(wheel::read_torch(arguments.torch));
    arguments.options.torch = &torch;
  }
  std::vector<wheel::Finding> findings;
  for (const auto& path : paths) {
    const auto wait = waiting_for("the audit of " + file_name(path));
    std::ranges::move(TRY(wheel::audit(path, arguments.options)), std::back_inserter(findings));
  }
  TRY(print_audit(findings, paths.size(), json));
  return (arguments.strict ? !findings.empty() : has_errors(findings)) ? exit_failure : exit_success;
}

Command wheel_audit_command() {
  const auto arguments = std::make_shared<AuditArguments>();
  return {
      .name = "audit",
      .description = "Find problems in wheels",
      .options = arguments->format.after(
          {{"wheels", "WHEEL...", "Wheel files, or directories that contain wheels", &arguments->paths, true},
           {"--arch", "LIST",
            "The GPU architectures that the wheels must support, such as \"8.0;9.0+PTX\" or gfx942",
            &arguments->options.architectures},
           {"--torch", "WHEEL_OR_DIRECTORY", "A torch wheel or installation that the wheels must load with",
            &arguments->torch},
           {"--glibc", "VERSION", "The oldest glibc that the wheels must run on", &arguments->options.glibc},
           {"--strict", "", "Fail on warnings too", &arguments->strict}}),
      .examples = {{"Check that wheels load with the torch in .venv, and run on these GPUs",
                    "dist --torch .venv --arch '8.0;9.0'"}},
      .run = [arguments] { return audit_wheels(*arguments); },
  };
}

struct RetagArguments {
  Strings paths;
  // These are lists, so that an empty value differs from an absent option.
  Strings local;
  Strings build;
  wheel::RetagOptions options;
};

Result<int> retag_wheels(RetagArguments arguments) {
  if (!arguments.local.empty()) arguments.options.local = arguments.local.back();
  if (!arguments.build.empty()) arguments.options.build = arguments.build.back();
  for (const auto& path : TRY(wheels_at(arguments.paths))) {
    const auto wait = waiting_for(file_name(path) + " to be rewritten");
    const auto result = TRY(wheel::retag(path, arguments.options));
    TRY(print(result.path + "\n"));
    if (!result.backup.empty()) print_to_stderr(fmt::format("The original is now {}\n", result.backup));
    if (!result.rehashed.empty()) {
      print_warning(
          fail("the old RECORD was wrong about {}", wheel::some_of(result.rehashed)).in(path).error());
    }
  }
  return exit_success;
}

Command wheel_retag_command() {
  const auto arguments = std::make_shared<RetagArguments>();
  auto& options = arguments->options;
  return {
      .name = "retag",
      .description = "Change the tags of wheels; with no option, make their metadata match their file names",
      .options =
          {{"wheels", "WHEEL...", "Wheel files, or directories that contain wheels", &arguments->paths, true},
           {"--local", "LABEL", "The local version label, such as cu128torch2.9; \"\" removes it",
            &arguments->local},
           {"--python-tag", "TAG", "The Python tag, such as cp312", &options.pythons},
           {"--abi-tag", "TAG", "The ABI tag, such as abi3", &options.abis},
           {"--platform-tag", "TAG", "The platform tag, such as manylinux_2_28_x86_64", &options.platforms},
           {"--build", "TAG", "The build tag; \"\" removes it", &arguments->build},
           {"--pin-torch", "", "Require the torch series in the local version label", &options.pin_torch},
           {"--pin-torch-to", "VERSION", "Require this torch series, such as 2.11", &options.torch_version},
           {"-o,--output", "DIRECTORY", "The directory to write to; by default the directory of the original",
            &options.directory},
           {"--remove", "", "Remove the original", &options.remove},
           {"--force", "", "Overwrite an existing file that has the new name", &options.force}},
      .examples = {{"Add a local version label to the file names and the metadata",
                    "dist --local cu128torch2.9 --remove"},
                   {"Make wheels require the torch version in their local version labels",
                    "dist --pin-torch"}},
      .run = [arguments] { return retag_wheels(*arguments); },
  };
}

}  // namespace

Command wheel_command() {
  return {.name = "wheel",
          .description = "Inspect, audit, retag or pick wheels",
          .subcommands = {wheel_inspect_command(), wheel_audit_command(), wheel_retag_command(),
                          wheel_pick_command()}};
}

}  // namespace wheelmill::cli
