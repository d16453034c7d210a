// Workflows use the programs of GitHub's runner images without installing them. Only such programs are looked
// for, because any other command is usually installed or defined by the workflow itself.
#include <algorithm>
#include <array>
#include <set>

#include "app/preflight/cell_checks.hpp"
#include "base/process.hpp"
#include "check/outline.hpp"

namespace wheelmill::app {
namespace {

struct PreinstalledProgram {
  std::string_view name;
  std::string_view package;      // Debian's name, or else what to install.
  std::string_view provided_by;  // Words in the names of the packages and actions that bring the program.
  bool is_debian_package = true;
  bool is_optional = false;  // A build can do without a step that uses the program.
};

constexpr std::string_view python_providers = "python python3 conda miniconda mamba micromamba uv pixi";

constexpr auto preinstalled_programs = std::to_array<PreinstalledProgram>({
    {"7z", "p7zip-full", "7zip p7zip"},
    {"aws", "awscli", "awscli", true, true},
    {"az", "azure-cli", "azure", true, true},
    {"cargo", "cargo", "rust rustup"},
    {"cmake", "cmake"},
    {"conda", "Miniforge", "miniconda miniforge", false},
    {"curl", "curl"},
    {"g++", "g++", "essential"},
    {"gcc", "gcc", "essential"},
    {"gcloud", "the Google Cloud CLI", "google", false, true},
    {"gh", "gh", "", true, true},
    {"git", "git"},
    {"gsutil", "the Google Cloud CLI", "google gcloud", false, true},
    {"jq", "jq"},
    {"make", "make", "essential"},
    {"ninja", "ninja-build"},
    {"node", "nodejs", "nodejs"},
    {"npm", "npm", "node nodejs"},
    {"patchelf", "patchelf"},
    {"pip", "python3-pip", python_providers},
    {"pip3", "python3-pip", python_providers},
    {"pipx", "pipx"},
    {"pwsh", "PowerShell (conda-forge's package \"powershell\")", "powershell", false},
    {"python", "python-is-python3", python_providers},
    {"python3", "python3", python_providers},
    {"rsync", "rsync"},
    {"tree", "tree", "", true, true},
    {"unzip", "unzip"},
    {"wget", "wget"},
    {"yq", "yq"},
    {"zip", "zip"},
    {"zstd", "zstd"},
});

class ProgramCheck {
 public:
  explicit ProgramCheck(ExaminedCell& cell) : cell_(cell) {}

  void check(const check::CellStep& step) {
    reported_.clear();
    need(step.shell, true, step);
    if (step.action != nullptr) {
      const auto& uses = step.action->uses;
      // An action that is not built in is usually written in JavaScript.
      if (uses.kind == workflow::UsesKind::repository && cell_.builtin_of(step) == nullptr)
        need("node", false, step);
      add_provided(check::action_name(uses));
    }
    may_have_new_path_ |= step.extends_path;
    for (const auto& command : step.commands) {
      need(command.words[0], command.is_certain, step);
      // A script that tests for a program is prepared to find none.
      if (command.installs() || check::is_any_of(command.program, "command which type hash get-command"))
        add_provided(join(command.words, " "));
      if (check::is_any_of(command.program, "source .") && command.words.back().ends_with("/activate"))
        add_provided("python");
    }
  }

 private:
  void add_provided(std::string_view text) {
    auto words = to_lower(text);
    std::ranges::replace_if(words, [](char c) { return std::string_view("/-_=<>@[").contains(c); }, ' ');
    for (const auto word : split_words(words)) provided_.emplace(word);
  }

  void need(const std::string& name, bool is_certain, const check::CellStep& step) {
    const auto* program = std::ranges::find(preinstalled_programs, name, &PreinstalledProgram::name);
    if (program == preinstalled_programs.end() || provided_.contains(name) || !reported_.insert(name).second)
      return;
    const auto is_provided = [&](std::string_view word) { return provided_.contains(word); };
    if (std::ranges::any_of(split_words(program->provided_by), is_provided) || find_program(name, path_))
      return;

    const auto skip = program->is_optional ? cell_.lines_to_skip(step, name + " is not installed") : "";
    // Unless each step can be skipped by itself, one report for the whole job is enough.
    if (!program->is_optional) provided_.insert(name);
    const auto install =
        program->is_debian_package
            ? fmt::format("install it, on Debian or Ubuntu with `sudo apt-get install {}`", program->package)
            : fmt::format("install {}, and put it on your PATH", program->package);
    cell_
        .add("program", is_certain && !may_have_new_path_, step,
             fail("{} needs {}, which is not on the PATH", describe(step), name)
                 .help("{}{}", install, skip.empty() ? "" : "; or skip the step in wheelmill.toml"))
        .replacement = skip;
  }

  ExaminedCell& cell_;
  std::string path_ = environment_value("PATH");
  std::set<std::string, std::less<>> provided_;  // The words of what earlier steps have installed.
  std::set<std::string> reported_;               // The programs that the current step has been checked for.
  bool may_have_new_path_ = false;
};

bool removes_packages(const check::CellCommand& command) {
  return check::is_any_of(command.program, "apt apt-get") && (command.has("purge") || command.has("remove"));
}

// Such a step frees disk space on GitHub's runners. apt fails if it has never heard of one of the packages.
void check_package_removal(ExaminedCell& cell, const check::CellStep& step) {
  const auto may_fail = [](const auto& command) { return command.is_certain && removes_packages(command); };
  if (std::ranges::none_of(step.commands, may_fail)) return;
  const bool only_cleans = std::ranges::all_of(step.commands, [](const check::CellCommand& command) {
    return !command.installs() &&
           check::is_any_of(command.program, "apt apt-get df docker dpkg du echo free rm set swapoff true");
  });
  cell.add("program", false, step,
           fail("{} removes packages of GitHub's runners, which this machine's apt may not know",
                describe(step))
               .help("skip or replace the step in wheelmill.toml"))
      .replacement =
      only_cleans ? cell.lines_to_skip(step, "it only frees disk space on GitHub's runners") : "";
}

}  // namespace

void check_programs(ExaminedCell& cell) {
  if (!cell.uses_own_programs()) return;
  ProgramCheck programs(cell);
  for (const auto& step : cell.steps) {
    programs.check(step);
    check_package_removal(cell, step);
  }
}

}  // namespace wheelmill::app
