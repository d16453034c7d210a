#include "run/shell.hpp"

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

constexpr std::array<KnownShell, 5> known_shells{{
    {"bash", "--noprofile --norc -e -o pipefail {0}", ".sh"},
    {"sh", "-e {0}", ".sh"},
    {"python", "{0}", ".py"},
    {"pwsh", R"(-command ". '{0}'")", ".ps1", stop_on_error, pass_status},
    {"powershell", R"(-command ". '{0}'")", ".ps1", stop_on_error, pass_status},
}};

}  // namespace

Result<Script> make_script(std::string_view shell, std::string_view text, const std::string& stem) {
  shell = trim(shell);
  if (shell.empty()) shell = "bash -e {0}";
  const auto name = shell.substr(0, shell.find(' '));
  const auto* found = std::ranges::find(known_shells, to_lower(name), &KnownShell::name);
  const auto known = found == known_shells.end() ? KnownShell{} : *found;
  const auto arguments = name == shell ? known.arguments : shell.substr(name.size());
  if (!arguments.contains("{0}")) {
    return fail("\"{}\" is no shell", shell)
        .help("use bash, sh, python or pwsh, or a command line in which {{0}} stands for the script");
  }

  Script script{stem + std::string(known.extension), fmt::format("{}{}{}", known.before, text, known.after)};
  script.command.emplace_back(name);
  for (const auto& word : backend::split_arguments(arguments)) {
    script.command.push_back(
        replace_all(replace_all(replace_all(word, "{0}", script.path), "{{", "{"), "}}", "}"));
  }
  return script;
}

}  // namespace wheelmill::run
