#include "run/step/shell.hpp"

#include <algorithm>
#include <array>

#include "backend/arguments.hpp"

namespace wheelmill::run {
namespace {

struct KnownShell {
  std::string_view name;
  std::string_view arguments;
  std::string_view extension;
  std::string_view before;
  std::string_view after;
};

constexpr std::string_view stop_on_error = "$ErrorActionPreference = 'stop'\n";
constexpr std::string_view pass_status =
    "\nif ((Test-Path -LiteralPath variable:\\LASTEXITCODE)) { exit $LASTEXITCODE }";

constexpr std::array<KnownShell, 6> known_shells{{
    {"cmd", R"(/D /E:ON /V:OFF /S /C "CALL "{0}"")", ".cmd", "@echo off\n"},
    {"bash", "--noprofile --norc -e -o pipefail {0}", ".sh"},
    {"sh", "-e {0}", ".sh"},
    {"python", "{0}", ".py"},
    {"pwsh", R"(-command ". '{0}'")", ".ps1", stop_on_error, pass_status},
    {"powershell", R"(-command ". '{0}'")", ".ps1", stop_on_error, pass_status},
}};

}  // namespace

Result<agent::Execute> make_script(std::string_view shell, std::string_view text, const std::string& stem,
                                   bool on_windows) {
  shell = trim(shell);
  if (shell.empty()) shell = "bash -e {0}";
  const auto name = shell.substr(0, shell.find(' '));
  const auto* found = std::ranges::find(known_shells, to_lower(name), &KnownShell::name);
  const auto known = found == known_shells.end() ? KnownShell{} : *found;
  const auto arguments = name == shell ? known.arguments : shell.substr(name.size());
  if (!arguments.contains("{0}")) {
    return fail("unknown shell \"{}\"", shell)
        .help(
            "use bash, sh, python, pwsh, powershell or cmd, or a command line in which {{0}} stands for the "
            "script");
  }

  const auto path = stem + std::string(known.extension);
  const auto fill = [spelled = on_windows ? to_windows_path(path) : path](std::string_view words) {
    return replace_all(replace_all(replace_all(words, "{0}", spelled), "{{", "{"), "}}", "}");
  };
  agent::Execute request{.arguments = {std::string(name)}};
  auto& contents = request.write_before[path] = fmt::format("{}{}{}", known.before, text, known.after);
  if (on_windows) {
    contents = replace_all(replace_all(contents, "\r\n", "\n"), "\n", "\r\n");
    request.unquoted = fill(trim(arguments));
  } else {
    for (const auto& word : backend::split_arguments(arguments)) request.arguments.push_back(fill(word));
  }
  return request;
}

}  // namespace wheelmill::run
