// Helpers for tracing that recognise one command, environment variable or wheel name.
#include <algorithm>

#include "check/cells/script_trace.hpp"

namespace wheelmill::check {

bool builds_wheel(const ScriptCommand& command) {
  const auto& words = command.arguments;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string_view word = words[i].text;
    if (word == "bdist_wheel") return true;
    if (i == 0) continue;
    const auto& before = words[i - 1].text;
    if (word == "wheel" && (before == "pip" || before == "pip3")) return true;
    if (word == "build" && is_any_of(before, "-m uv maturin poetry hatch") && command.program() != "git") {
      return command.has("--wheel") || command.has("-w") || !(command.has("--sdist") || command.has("-s"));
    }
  }
  return false;
}

std::optional<size_t> pip_install_arguments(const ScriptCommand& command) {
  if (!command.has("install")) return std::nullopt;
  const auto& words = command.arguments;
  bool is_pip = false;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string_view word = words[i].text;
    if (is_pip && word == "install") return words[0].text == "echo" ? std::nullopt : std::optional(i + 1);
    const auto name = word.substr(word.rfind('/') + 1);
    is_pip |= name == "pip" || name == "pip.exe" || name.starts_with("pip3");
  }
  return std::nullopt;
}

void note_variable(std::string_view name, const std::string& value, const Place& place, Certainty certainty,
                   Trace& trace) {
  if (is_any_of(name, "TORCH_CUDA_ARCH_LIST CUDAARCHS CMAKE_CUDA_ARCHITECTURES")) {
    trace.arch_lists[std::string(name)] = {place, certainty, value};
  } else if (name.contains("LOCAL_VERSION") || name.contains("VERSION_SUFFIX")) {
    note_local_version(value.starts_with('+') ? value : "+" + value, place, certainty, trace);
  } else if ((value.contains("cu") || value.contains("rocm")) &&
             !contains_any(to_lower(name), "torch url index")) {
    note_local_version(value, place, certainty, trace);
  }
}

// Looks for a local version such as "+cu121", or the start of one such as "cu121torch2.4".
void note_local_version(std::string_view text, const Place& place, Certainty certainty, Trace& trace) {
  if (contains_any(text, "== ://") || text.starts_with("torch")) return;
  for (const std::string_view start : {"cu", "rocm"}) {
    for (size_t at = text.find(start); at != std::string_view::npos; at = text.find(start, at + 1)) {
      const auto build = gpu_build_at(text.substr(at));
      if (!build) continue;
      const size_t end = std::min(text.find_first_not_of("cudarom0123456789.-_\x04\x05", at), text.size());
      if (!text.substr(0, at).ends_with('+') && !text.substr(end).starts_with("torch")) continue;
      trace.local_versions.push_back({place, certainty, *build});
      return;
    }
  }
}

}  // namespace wheelmill::check
