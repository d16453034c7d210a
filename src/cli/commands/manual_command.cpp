// `wheelmill manual`: prints the man page. The page is generated from the commands' options and examples, so
// it always agrees with --help.
#include "cli/program.hpp"
#include "cli/terminal/output.hpp"

namespace wheelmill::cli {
namespace {

constexpr std::string_view manual_ending = R"(.SH "EXIT STATUS"
.TP
.B 0
Success.
.TP
.B 1
A job failed, or a finding is an error.
.TP
.B 2
The command could not start.
.TP
.B 130
The command was interrupted.
.SH ENVIRONMENT
.TP
.B WHEELMILL_HOME
The directory for runs, releases and caches. It replaces the state and cache directories under FILES.
.TP
.B WHEELMILL_CONFIG
The path of the configuration file.
.TP
.BR GH_TOKEN ", " GITHUB_TOKEN ", " GITHUB_API_URL
The token and the API URL that \fBrelease push\fR and \fBmatrix\fR use for GitHub.
.SH FILES
XDG_CONFIG_HOME, XDG_STATE_HOME and XDG_CACHE_HOME change the first three paths.
.TP
.I \(ti/.config/wheelmill/config.toml
Your runners, mounts and mirrors.
.TP
.I \(ti/.local/state/wheelmill
Runs and local releases.
.TP
.I \(ti/.cache/wheelmill
Compiled objects, downloads and tools.
.TP
.I wheelmill.toml
A repository's settings for \fBcheck\fR, and its replaced steps.
)";

// Escapes text so that roff does not read it as a request, and so that it can be copied from the page into a
// shell.
std::string roff(std::string_view text) {
  static const std::map<char, std::string_view> escapes{{'\\', "\\e"},  {'-', "\\-"},   {'\'', "\\(aq"},
                                                        {'"', "\\(dq"}, {'`', "\\(ga"}, {'~', "\\(ti"},
                                                        {'^', "\\(ha"}};
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char c : text) escaped += escapes.contains(c) ? escapes.at(c) : std::string_view(&c, 1);
  return escaped;
}

std::string roff_examples(const std::string& path, const Command& command) {
  std::string text;
  for (const auto& example : examples_of(path, command))
    text +=
        fmt::format(".PP\n{}\n.RS\n.nf\n\\fB{}\\fR\n.fi\n.RE\n", roff(example.purpose), roff(example.line));
  return text;
}

std::string roff_section(const std::string& path, const Command& command) {
  std::string usage;
  std::string options;
  for (const auto& option : command.options) {
    const auto value = fmt::format("\\fI{}\\fR", roff(option.value_name));
    if (option.is_positional()) usage += option.required ? " " + value : " [" + value + "]";
    const auto names = fmt::format("\\fB{}\\fR", roff(join(option.spellings(), ", ")));
    options += fmt::format(".TP\n{}\n{}\n",
                           option.is_positional() ? value
                           : option.is_flag()     ? names
                                                  : fmt::format("{} {}", names, value),
                           roff(option.help));
  }
  return fmt::format(".SS \"wheelmill {}{}\"\n{}.\n{}{}", roff(path), usage, roff(command.description),
                     options, roff_examples(path, command));
}

std::string manual_of(const Command& program, std::string_view version) {
  auto text = fmt::format(R"(.TH WHEELMILL 1 "" "wheelmill {}" "User Commands"
.nh
.ad l
.SH NAME
wheelmill \- run GitHub Actions workflows that build GPU wheels on your own machines
.SH SYNOPSIS
\fBwheelmill\fR \fICOMMAND\fR [\fIOPTION\fR...] [\fIARGUMENT\fR...]
.br
\fBwheelmill\fR [\fICOMMAND\fR] \fB\-\-help\fR
.br
\fBwheelmill \-\-version\fR
.SH DESCRIPTION
{}
{}.SH COMMANDS
)",
                          version, roff(program.description), roff_examples("", program));
  for (const auto& [path, command] : all_commands(program)) {
    if (command->run) text += roff_section(path, *command);
  }
  return text += manual_ending;
}

}  // namespace

Command manual_command() {
  return {
      .name = "manual",
      .description = "Print the man page",
      .examples = {{"Read the man page without installing it", "| man -l -"}},
      .run = []() -> Result<int> {
        TRY(print(manual_of(root_command(), program_version())));
        return exit_success;
      },
  };
}

}  // namespace wheelmill::cli
