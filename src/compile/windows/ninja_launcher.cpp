// Lets a build with MAX_JOBS=1 fill a Windows machine.
//
// Only the CUDA files wait for their turn in the ledger. So those are built first, with a high -j. The
// build's own call then does the rest, such as the C++ files and the link, with the -j that the build chose.
#include <algorithm>

#include "base/windows/process.hpp"
#include "base/windows_text.hpp"
#include "compile/args/words.hpp"
#include "compile/child.hpp"
#include "compile/windows/programs.hpp"

namespace wheelmill::compile {
namespace {

// Windows allows 32,767 characters in a command line.
constexpr size_t longest_target_list = 24'000;

// Returns the options that say which build is meant. Returns nothing for a call that is not a plain build.
std::optional<Strings> options_of_build(const Strings& arguments) {
  Strings kept;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const auto& word = arguments[i];
    const bool has_value = (word == "-j" || word == "-C") && i + 1 < arguments.size();
    if (word == "-v" || word.starts_with("-C")) {
      kept.push_back(word);
      if (has_value) kept.push_back(arguments[i + 1]);
    } else if (word.starts_with('-') && !word.starts_with("-j")) {
      return std::nullopt;
    }
    if (has_value) ++i;
  }
  return kept;
}

// Returns the output of each command that ninja would run. It is empty for a command that is not our compile.
Strings pending_outputs(Command ninja) {
  constexpr std::string_view mark = "pending: ";
  ninja.arguments.insert(ninja.arguments.begin() + 1, {"-n", "-v"});
  win32::set_variable(ninja.environment.emplace(current_environment()), "NINJA_STATUS", std::string(mark));
  const auto listing = watch_child(ninja, [](uint64_t /*bytes*/) { return true; });
  if (!listing || listing->captured.status != 0) return {""};
  Strings outputs;
  for (const auto line : split_lines(listing->captured.output)) {
    if (!line.starts_with(mark)) continue;
    const auto words = win32::split_command_line(line.substr(mark.size()));
    const auto program = words.empty() ? "" : to_lower(words.front());
    const auto output = std::ranges::find(words, "-o");
    // Intermediate files are named after the source only, so two compiles at once could write the same file.
    const bool is_admitted =
        (program.ends_with("wheelmill-nvcc.exe") || program.ends_with("wheelmill-launcher.exe")) &&
        words.end() - output > 1 && !line.contains("-keep") && !line.contains("-save-temps");
    outputs.push_back(is_admitted ? output[1] : "");
  }
  return outputs;
}

// Builds as many of the pending CUDA files as one command line can name. Returns nothing if none is left.
Result<std::optional<int>> build_cuda_files(const Command& ninja, const Strings& options, Strings& outputs) {
  const auto settings = read_settings(current_environment());
  // A file that another machine is compiling keeps its launcher waiting.
  const int waiting_launchers = settings.helper.empty() ? 2 : 64;
  Command first{{ninja.arguments.front(), fmt::format("-j{}", settings.options.cpus + waiting_launchers)}};
  append(first.arguments, options);
  size_t length = 0;
  size_t count = 0;
  for (; count < outputs.size() && length < longest_target_list; ++count) {
    first.arguments.push_back(outputs[count]);
    length += outputs[count].size() + 3;
  }
  outputs.erase(outputs.begin(), outputs.begin() + static_cast<ptrdiff_t>(count));
  // A file may need another command first, which the low -j is meant for.
  if (count == 0 || std::ranges::count(pending_outputs(first), "") > 0) return std::nullopt;
  first.environment.emplace(current_environment())[whole_queue_variable] = "1";
  return TRY(run_child(first));
}

}  // namespace

Result<int> launch_ninja(const Strings& arguments) {
  const auto program = win32::find_on_path("ninja", without_own_directory(current_environment()));
  if (!program) return fail("ninja is not on the PATH");
  Command ninja{{*program}};
  append(ninja.arguments, arguments);
  const auto options = options_of_build(arguments);
  if (options && environment_value("WHEELMILL_KEEP_JOBS").empty()) {
    auto outputs = pending_outputs(ninja);
    std::erase(outputs, "");
    while (const auto status = TRY(build_cuda_files(ninja, *options, outputs))) {
      if (*status != 0) return *status;
    }
  }
  return run_child(ninja);
}

}  // namespace wheelmill::compile
