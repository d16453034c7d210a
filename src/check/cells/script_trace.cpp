#include "check/cells/script_trace.hpp"

#include <algorithm>

#include "check/script/expand.hpp"

namespace wheelmill::check {
namespace {

// Collects what the arguments of an install command say about torch.
struct TorchRequest {
  TorchInstall install;
  bool is_nightly = false;
  bool names_an_index = false;

  void add_index(std::string_view url, bool is_only_one) {
    constexpr std::string_view site = "download.pytorch.org/whl/";
    names_an_index = true;
    const size_t at = url.find(site);
    if (at == std::string_view::npos) return;
    const auto directory = url.substr(at + site.size());
    is_nightly |= directory.starts_with("nightly") || directory.starts_with("test");
    install.is_for_cpu |= directory.starts_with("cpu");
    if (install.requires_exact_build) return;
    const auto build =
        gpu_build_at(directory.substr(directory.starts_with("nightly/") ? directory.find('/') + 1 : 0));
    if (!build && !is_only_one) return;
    install.build = build;
    install.requires_exact_build = is_only_one;
  }

  // Parses a requirement such as "torch==2.4.1+cu121" (pip) or "pytorch=2.4.1" (conda). Returns false if it
  // names another package.
  bool add_requirement(std::string_view text, std::string_view package) {
    if (!text.starts_with(package)) return false;
    text.remove_prefix(package.size());
    if (!text.empty() && !std::string_view("=<>~!").contains(text[0])) return false;
    if (!text.starts_with('=')) return true;
    text.remove_prefix(std::min(text.find_first_not_of('='), text.size()));
    const auto version = text.substr(0, text.find_first_of("+="));
    if (torch_version(version)) install.version = version;
    if (text.substr(version.size()).starts_with('+')) {
      install.build = gpu_build_at(text.substr(version.size() + 1));
      install.is_for_cpu = text.ends_with("+cpu");
      install.requires_exact_build = names_an_index = true;
    }
    return true;
  }
};

// Reads the CUDA version from a name such as "cuda-toolkit=12.1", "cuda-nvcc-12-1" or
// "nvidia/label/cuda-12.1.0".
std::optional<GpuBuild> toolkit_package(std::string_view text) {
  for (const std::string_view start : {"nvidia/label/cuda", "cuda-toolkit", "cuda-nvcc", "cuda-compiler"}) {
    if (!text.starts_with(start)) continue;
    text.remove_prefix(text.contains(']') ? text.find(']') + 1 : start.size());
    const auto version = text.substr(std::min(text.find_first_not_of("=-"), text.size()));
    const auto build = cuda_version_at(replace_all(version, "-", "."));
    return build && build->has_minor ? build : std::nullopt;
  }
  return std::nullopt;
}

class ScriptTracer {
 public:
  ScriptTracer(const StepView& step, const Frame& frame, CellState& state)
      : step_(step), frame_(frame), state_(state), knowledge_(frame.knowledge) {
    knowledge_.env.push_back(&variables_);
  }

  void trace(const ScriptSummary& summary) {
    const auto& commands = step_.script.commands;
    size_t exports = 0;
    for (size_t i = 0; i < commands.size(); ++i) {
      const auto& command = commands[i];
      enter(command, summary.commands[i]);
      for (const auto& assignment : command.assignments) assign(assignment, command.arguments.empty());
      if (command.arguments.empty()) continue;
      if (summary.commands[i].writes_to_env && export_variable(command)) {
        ++exports;
      } else {
        run(command, summary.commands[i]);
      }
    }
    if (summary.env_mentions > exports) forget_other_exports();
  }

 private:
  // Updates the state before each command. A variable that is set in a branch becomes unknown when the branch
  // ends.
  void enter(const ScriptCommand& command, const CommandSummary& summary) {
    if (std::exchange(block_, command.block) != block_) {
      for (const auto& name : std::exchange(set_in_block_, {})) variables_[name] = {unknown_part};
    }
    const bool is_conditional = command.block != 0 || command.before == Link::if_failure || follows_test_;
    certainty_ = is_conditional ? Certainty::doubtful : frame_.certainty;
    follows_test_ = command.after == Link::if_success && (follows_test_ || summary.is_test);
    is_linked_ = is_conditional && command.before != Link::none;
  }

  std::string expanded(std::string_view text) const { return expand(text, step_.run->script, knowledge_); }

  Place place_of(const Argument& argument) const {
    if (frame_.caller) return Place::of(*frame_.caller);
    return {.length = argument.length, .script = &step_.run->script, .offset = argument.offset};
  }

  void assign(const Assignment& assignment, bool lasts) {
    auto value = expanded(assignment.value.text);
    note_variable(assignment.name, value, place_of(assignment.value), certainty_, state_.trace);
    if (!step_.script.is_posix() && contains_any(assignment.value.text, "( -replace"))
      value = derive_version(value);
    if (assignment.name == "PATH") state_.python_is_sure = false;
    if (!lasts) return;
    variables_[assignment.name] = is_linked_ ? std::string{unknown_part} : std::move(value);
    if (block_ != 0) set_in_block_.push_back(assignment.name);
  }

  // Handles `echo NAME=VALUE`, or a bare "NAME=VALUE" string in PowerShell. Returns false for any other
  // command.
  bool export_variable(const ScriptCommand& command) {
    const auto& line = command.arguments.back();
    const auto name = name_at(line.text);
    if (command.arguments.size() != (command.program() == "echo" ? 2 : 1) ||
        !line.text.substr(name.size()).starts_with('=')) {
      return false;
    }
    const auto value = expanded(line.text.substr(name.size() + 1));
    note_variable(name, value, place_of(line), certainty_, state_.trace);
    state_.exported[std::string(name)] =
        certainty_ == Certainty::doubtful ? std::string{unknown_part} : value;
    return true;
  }

  // If a script writes to GITHUB_ENV in a way that is not understood, every variable that it assigns becomes
  // unknown.
  void forget_other_exports() {
    const auto text = step_.script.text;
    for (size_t at = 0; at < text.size(); ++at) {
      const auto name = name_at(text.substr(at));
      at += name.size();
      if (name.empty() || !text.substr(at).starts_with('=') || !known_variable(name, frame_.knowledge))
        continue;
      state_.exported[std::string(name)] = {unknown_part};
      state_.trace.arch_lists.erase(std::string(name));
    }
  }

  void run(const ScriptCommand& command, const CommandSummary& summary) {
    state_.trace.builds_wheel |= summary.builds_wheel;
    if (summary.pip_arguments) return pip_install(command, *summary.pip_arguments);
    if (summary.is_other_installer) return other_install(command);
    if (summary.may_change_python) state_.python_is_sure = false;
    if (summary.rebinds_its_arguments) {
      for (const auto& argument : command.arguments) {
        variables_[argument.text] = {unknown_part};
        state_.trace.arch_lists.erase(argument.text);
      }
    }
    for (const auto* argument : summary.local_versions)
      note_local_version(expanded(argument->text), place_of(*argument), certainty_, state_.trace);
    for (const auto* argument : summary.arch_options) note_arch_option(*argument);
  }

  void note_arch_option(const Argument& argument) {
    const auto text = expanded(argument.text);
    const size_t equals = text.find('=', text.find(text.contains("arch=") ? "arch=" : "CUDA_ARCHITECTURES"));
    if (equals == std::string::npos) return;
    const auto list = text.substr(equals + 1, text.find_first_of(", ", equals) - equals - 1);
    state_.trace.arch_lists[text] = {place_of(argument), certainty_, list};
  }

  TorchRequest start_request() const {
    return {{.certainty = certainty_, .python = state_.python, .python_is_sure = state_.python_is_sure}};
  }

  void finish_request(TorchRequest request, const ScriptCommand& command, const Argument* torch) {
    // Ignore an install that is joined with `||`, because the script has a fallback.
    if (!torch || command.after == Link::if_failure || command.before == Link::if_failure) return;
    request.install.place = place_of(*torch);
    request.install.is_literal = !torch->text.contains('$') && !torch->text.contains(expression_mark);
    if (request.is_nightly) request.install.version.clear();
    state_.trace.installs.push_back(std::move(request.install));
  }

  void pip_install(const ScriptCommand& command, size_t first) {
    auto request = start_request();
    const auto program = command.program();
    if (!is_any_of(command.arguments[0].text, "pip pip3 python python3 uv")) {
      request.install.python = python_version(program.substr(std::min(program.find('3'), program.size())));
      request.install.python_is_sure = true;
    }
    const Argument* torch = nullptr;
    std::string option;
    for (size_t i = first; i < command.arguments.size(); ++i) {
      auto text = expanded(command.arguments[i].text);
      if (text.starts_with('-')) {
        option = text.substr(0, text.find('='));
        if (is_any_of(option, "--python --python-version -p")) request.install.python.reset();
        if (!text.contains('=')) continue;
        text.erase(0, option.size() + 1);
      }
      if (is_any_of(option, "-i --index-url --default-index")) {
        request.add_index(text, !command.has("--extra-index-url") && !command.has("-f"));
      } else if (is_any_of(option, "--extra-index-url --index -f --find-links")) {
        request.add_index(text, command.has("--no-index"));
      } else if (option == "--torch-backend") {
        request.add_index("download.pytorch.org/whl/" + text, true);
      } else if (request.add_requirement(text, "torch")) {
        torch = &command.arguments[i];
      } else if (text.contains(unknown_part)) {
        request.names_an_index = true;
      } else if (const auto toolkit = toolkit_package(text)) {
        add_toolkit(*toolkit);
      }
      option.clear();
    }
    for (const auto* name : {"PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL"}) {
      const auto* url = known_variable(name, knowledge_);
      if (url && !request.names_an_index) request.add_index(*url, false);
    }
    finish_request(std::move(request), command, torch);
  }

  // Conda channels offer different builds from pip indexes, so a conda install is never certain to fail.
  void other_install(const ScriptCommand& command) {
    if (command.has("activate") || command.has("create")) state_.python_is_sure = false;
    if (!command.has("install") && !command.has("create")) return;
    auto request = start_request();
    request.install.certainty = std::min(certainty_, Certainty::likely);
    const Argument* torch = nullptr;
    for (const auto& argument : command.arguments) {
      const auto text = expanded(argument.text);
      const auto version = std::string_view(text).substr(text.rfind('=') + 1);
      if (text.starts_with("python=")) request.install.python = state_.python = python_version(version);
      if (text.starts_with("pytorch-cuda=")) {
        request.install.build = cuda_version_at(version);
        request.install.requires_exact_build = request.names_an_index = true;
      }
      if (request.add_requirement(text, "pytorch")) torch = &argument;
      if (const auto toolkit = toolkit_package(text)) add_toolkit(*toolkit);
      request.is_nightly |= text.contains("nightly");
    }
    finish_request(std::move(request), command, torch);
  }

  void add_toolkit(GpuBuild toolkit) {
    toolkit.is_derived |= certainty_ == Certainty::doubtful;
    state_.trace.toolkits.push_back(toolkit);
  }

  const StepView& step_;
  const Frame& frame_;
  CellState& state_;
  StringMap variables_;
  Knowledge knowledge_;
  int block_ = 0;
  Strings set_in_block_;
  Certainty certainty_ = Certainty::sure;
  bool follows_test_ = false;  // The command follows a test, as in `[ -n "$x" ] && ...`.
  bool is_linked_ = false;     // The previous command decides whether this one runs.
};

}  // namespace

void trace_script(const StepView& step, const ScriptSummary& summary, const Frame& frame, CellState& state) {
  ScriptTracer(step, frame, state).trace(summary);
}

}  // namespace wheelmill::check
