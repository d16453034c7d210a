#include "check/script/script_summary.hpp"

#include <algorithm>

#include "check/cells/trace.hpp"

namespace wheelmill::check {
namespace {

bool writes_to_env(const Script& script, const ScriptCommand& command) {
  if (command.after == Link::pipe && &command != &script.commands.back()) {
    const auto& next = *std::next(&command);
    if (is_any_of(next.program(), "tee out-file")) return script.written(next).contains("GITHUB_ENV");
  }
  return std::ranges::any_of(command.outputs, [](const auto& file) { return file.contains("GITHUB_ENV"); });
}

CommandSummary summarize_command(const Script& script, const ScriptCommand& command) {
  if (command.arguments.empty()) return {};
  const auto program = command.program();
  CommandSummary summary{
      .is_test =
          command.after == Link::if_success && (is_any_of(program, "[ [[ test grep") || command.has("]]")),
      .writes_to_env = writes_to_env(script, command),
      .builds_wheel = builds_wheel(command),
      .pip_arguments = pip_install_arguments(command),
      .is_other_installer = is_any_of(program, "conda mamba micromamba apt apt-get dnf yum"),
      .may_change_python = is_any_of(program, "source . pyenv") || command.has("venv") ||
                           script.written(command).contains("GITHUB_PATH"),
      .rebinds_its_arguments = is_any_of(program, "unset for read")};
  if (is_any_of(program, "echo printf write-host write-output git curl wget [ [[ test")) return summary;
  for (const auto& argument : command.arguments) {
    const std::string_view text = argument.text;
    if (text.contains("cu") || text.contains("rocm")) summary.local_versions.push_back(&argument);
    if (text.contains("CUDA_ARCHITECTURES") || text.contains("arch=compute_") || text.contains("arch=sm_"))
      summary.arch_options.push_back(&argument);
  }
  return summary;
}

}  // namespace

ScriptSummary summarize_script(const Script& script) {
  ScriptSummary summary;
  summary.commands.reserve(script.commands.size());
  for (const auto& command : script.commands) summary.commands.push_back(summarize_command(script, command));
  for (size_t at = script.text.find("GITHUB_ENV"); at != std::string_view::npos;
       at = script.text.find("GITHUB_ENV", at + 1))
    ++summary.env_mentions;
  return summary;
}

}  // namespace wheelmill::check
