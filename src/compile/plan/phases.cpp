#include "compile/plan/phases.hpp"

#include <algorithm>
#include <utility>

#include "base/files.hpp"
#include "compile/args/words.hpp"

namespace wheelmill::compile {
namespace {

constexpr std::string_view temporary_mark = "tmpxft_";

// The major CUDA versions whose steps are known. The tools of a later version may read or write files that
// their commands do not show.
constexpr std::string_view known_versions = "12 13";

StepKind kind_of(const Command& command) {
  const auto name = file_name(command.arguments.front());
  if (name == "cudafe++") return StepKind::front_end;
  if (name == "cicc") return StepKind::cicc;
  if (name == "ptxas") return StepKind::ptxas;
  if (name == "fatbinary") return StepKind::bundle;
  return std::ranges::count(command.arguments, "-E") > 0 ? StepKind::preprocess : StepKind::host;
}

// Returns the one file that a command names apart from the values of `file_options`. Returns an empty string
// unless there is exactly one.
std::string only_input(const Command& command, std::string_view file_options) {
  const auto& words = command.arguments;
  Strings inputs;
  for (size_t i = 1; i < words.size(); ++i) {
    if (is_one_of(words[i - 1], file_options) || words[i - 1].starts_with("--orig_src_")) continue;
    if (is_temporary(words[i]) || words[i].contains('/')) inputs.push_back(words[i]);
  }
  return inputs.size() == 1 ? inputs[0] : "";
}

bool find_producer(Step& step, const std::vector<Step>& earlier, StepKind kind,
                   std::string_view file_options) {
  const auto producer = std::ranges::find(earlier, only_input(step.command, file_options), &Step::output);
  step.producer = producer - earlier.begin();
  return producer != earlier.end() && producer->kind == kind && is_temporary(producer->output);
}

bool makes_module_id(const Step& step) {
  return std::ranges::count(step.command.arguments, "--gen_module_id_file") > 0;
}

std::string major_version(const Command& preprocessor) {
  constexpr std::string_view macro = "-D__CUDACC_VER_MAJOR__=";
  std::string version;
  for (const auto& word : preprocessor.arguments) {
    if (word.starts_with(macro)) version = word.substr(macro.size());
  }
  return version;
}

}  // namespace

std::string option_value(const Command& command, std::string_view option) {
  const auto found = std::ranges::find(command.arguments, option);
  return command.arguments.end() - found > 1 ? *(found + 1) : "";
}

bool is_temporary(std::string_view word) { return word.contains(temporary_mark); }

bool affects_device_tools(std::string_view variable) {
  return is_one_of(variable.substr(0, variable.find('_')), "CUDAFE LIBNVVM NVVM OCG PTXAS") ||
         variable.starts_with("NV_NVVM_");
}

Task phase_task(const Command& command) {
  const auto& words = command.arguments;
  const auto real = std::ranges::find_if(words, [](const auto& word) { return word.starts_with("-arch="); });
  Task task{.command = command,
            .architecture = real != words.end() ? *real : option_value(command, "-arch"),
            .default_bytes = 2 * gigabyte};
  // One kernel file of flash-attention takes 3.5 GB.
  if (task.tool().starts_with("cicc")) task.default_bytes = 4 * gigabyte;
  if (task.tool() == "fatbinary") task.default_bytes = gigabyte / 2;
  return task;
}

bool is_device_pass(const Phases& phases, size_t pass) {
  return std::ranges::any_of(phases.steps, [&](const Step& step) {
    return step.kind == StepKind::cicc && phases.steps[step.producer].pass == pass;
  });
}

std::optional<Phases> recognise_phases(const std::vector<Command>& commands) {
  Phases phases;
  auto& steps = phases.steps;
  const auto count = [&](StepKind kind) {
    return static_cast<size_t>(std::ranges::count(steps, kind, &Step::kind));
  };
  std::string module_id;
  for (const auto& command : commands) {
    Step step{kind_of(command), command, option_value(command, "-o"), 0, count(StepKind::preprocess)};
    bool is_known = true;
    if (step.kind == StepKind::front_end) {
      // The front end must make the module id. In older toolkits the first cicc makes it, so the runs of cicc
      // are not independent.
      module_id = option_value(command, "--module_id_file_name");
      is_known =
          makes_module_id(step) && find_producer(step, steps, StepKind::preprocess,
                                                 "--gen_c_file_name --stub_file_name --module_id_file_name");
    } else if (step.kind == StepKind::cicc) {
      // With -show-src, cicc also reads the source files.
      is_known =
          std::ranges::count(command.arguments, "-show-src") == 0 && !makes_module_id(step) &&
          option_value(command, "--module_id_file_name") == module_id &&
          std::ranges::all_of(split_words(cicc_file_options),
                              [&](auto option) { return is_temporary(option_value(command, option)); }) &&
          find_producer(step, steps, StepKind::preprocess, cicc_file_options);
    } else if (step.kind == StepKind::ptxas) {
      is_known = is_temporary(step.output) && find_producer(step, steps, StepKind::cicc, "-o");
    }
    if (!is_known) return std::nullopt;
    steps.push_back(std::move(step));
  }

  if (count(StepKind::front_end) != 1 || count(StepKind::cicc) == 0 || count(StepKind::bundle) != 1 ||
      count(StepKind::host) != 1 || steps.back().kind != StepKind::host ||
      steps.end()[-2].kind != StepKind::bundle) {
    return std::nullopt;
  }
  const auto version = major_version(steps.front().command);
  const size_t mark = module_id.rfind("/" + std::string(temporary_mark));
  if (!is_one_of(version, known_versions) || mark == std::string::npos) return std::nullopt;
  const size_t end = module_id.find('_', mark + 1 + temporary_mark.size());
  if (end == std::string::npos) return std::nullopt;
  phases.temporary = module_id.substr(0, end + 1);
  phases.takes_seed = version != "12";
  return phases;
}

std::string seeded_module_id(const std::string& id, const std::string& seed) {
  // An example is "_3bad9a09_4_n_cu_31ab943f_11657". Its parts are a hash of the path, the length of the
  // file's name, that name, the time and the process id.
  const auto parts = split(id, '_');
  if (parts.size() < 6 || !parts[0].empty()) return id;
  const auto length = parse_integer(parts[2]);
  const auto time = parts.end()[-2];
  const auto process = parts.back();
  const size_t start = id.size() - process.size() - 1 - time.size();
  const bool follows_name = length && std::cmp_equal(start, parts[1].size() + parts[2].size() + 4 + *length);
  const bool is_random = follows_name && parse_integer(process) && time.size() == 8 &&
                         time.find_first_not_of("0123456789abcdef") == std::string_view::npos;
  return is_random ? id.substr(0, start) + seed : id;
}

}  // namespace wheelmill::compile
