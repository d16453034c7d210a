// Recognises what a cell's commands do, from their words.
#include <algorithm>

#include "base/files.hpp"
#include "check/cells/cell_steps.hpp"

namespace wheelmill::check {

bool CellCommand::has(std::string_view word) const { return std::ranges::count(words, word) > 0; }

bool CellCommand::starts(std::string_view name) const {
  if (program == name) return true;
  const bool is_launcher = is_any_of(program, "timeout nice xargs uvx") || has("-m") ||
                           (is_any_of(program, "uv pipx conda poetry pixi") && has("run"));
  return is_launcher && !installs() &&
         std::ranges::any_of(words, [&](const std::string& word) { return file_name(word) == name; });
}

bool CellCommand::installs() const {
  if (is_any_of(program, "conda mamba micromamba") && has("create")) return true;
  return (has("install") || (program == "apk" && has("add"))) &&
         !is_any_of(program, "echo printf make cmake ninja");
}

bool CellStep::builds() const { return std::ranges::any_of(commands, &CellCommand::builds); }

bool is_known(std::string_view text) { return !text.contains(unknown_part) && !text.contains("${{"); }

}  // namespace wheelmill::check
