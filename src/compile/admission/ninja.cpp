#include "compile/admission/ninja.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "compile/args/compilers.hpp"
#include "compile/args/words.hpp"
#include "compile/child.hpp"
#include "compile/settings.hpp"

namespace wheelmill::compile {
namespace {

bool is_assignment(const std::string& word) {
  const size_t end =
      word.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_");
  return end != 0 && end != std::string::npos && word[end] == '=';
}

// These environment variables can select another program, or make the compile bypass the launcher.
bool changes_admission(const std::string& assignment) {
  return assignment.starts_with("PATH=") || assignment.starts_with("LD_PRELOAD=") ||
         assignment.starts_with("WHEELMILL_");
}

// Intermediate files are named after the source only, so two compiles at once could write the same file.
bool keeps_intermediate_files(const std::string& word) {
  return word.starts_with("-keep") || word.starts_with("--keep") || word.contains("-save-temps");
}

bool has_only_compiles_pending(const Command& ninja, const std::string& directory) {
  constexpr std::string_view mark = "pending: ";
  auto dry_run = ninja;
  std::erase(dry_run.arguments, "--quiet");  // It would hide the listing.
  dry_run.arguments.insert(dry_run.arguments.begin() + 1, {"-n", "-v"});
  (*dry_run.environment)["NINJA_STATUS"] = mark;
  const auto listing = capture_child(dry_run);
  if (!listing || listing->status != 0) return false;

  auto lines = split_lines(listing->output);
  std::erase_if(lines, [](std::string_view line) { return line.starts_with("ninja: "); });
  const auto search_path = value_or(*ninja.environment, "PATH");
  return !lines.empty() && std::ranges::all_of(lines, [&](std::string_view line) {
    return line.starts_with(mark) && is_admitted_compile(line.substr(mark.size()), directory, search_path);
  });
}

}  // namespace

NinjaCall parse_ninja_call(Strings words, int jobs) {
  NinjaCall call{words, "."};
  const auto unchanged = [&] { return NinjaCall{.raised = words, .directory = ".", .can_be_listed = false}; };
  for (size_t i = 0; i < words.size() && words[i] != "--"; ++i) {
    if (!words[i].starts_with('-') || words[i].starts_with("--")) continue;
    // This follows getopt. A word can hold several flags, and then one option whose value is the rest of the
    // word or the next word.
    const size_t letter = words[i].find_first_of("dfjkltwC");
    if (letter == std::string::npos) continue;
    const char option = words[i][letter];
    if (option == 't') return unchanged();  // `ninja -t` runs a tool and builds nothing.
    size_t start = letter + 1;
    if (start == words[i].size()) {
      if (++i == words.size()) break;
      start = 0;
    }
    const auto value = words[i].substr(start);
    if (option == 'C') call.directory = value;
    // A build file that comes through a pipe can be read only once.
    if (option == 'f' && (value.starts_with("/dev/") || value.starts_with("/proc/"))) return unchanged();
    if (option == 'j') call.has_jobs = true;
    // 0 means no limit.
    const auto asked = parse_integer(value).value_or(0);
    if (option == 'j' && asked > 0 && asked < jobs)
      call.raised[i] = words[i].substr(0, start) + std::to_string(jobs);
  }
  return call;
}

bool is_admitted_compile(std::string_view command, const std::string& directory,
                         std::string_view search_path) {
  const auto words = shell_words(command, Redirections::refuse).value_or(Strings{});
  auto word = std::ranges::find_if_not(words, is_assignment);
  if (std::any_of(words.begin(), word, changes_admission)) return false;
  // ccache starts the real compiler, and so does hipcc, which takes clang's options.
  if (word != words.end() && file_name(*word) == "ccache") ++word;
  if (word == words.end()) return false;
  const auto program = find_program(word->contains('/') ? join_path(directory, *word) : *word, search_path);
  if (!program) return false;
  const auto family = file_name(*program) == "hipcc" ? family_gcc : identify_program(*program);
  if (family != family_gcc && family != family_nvcc) return false;

  const Strings arguments(word + 1, words.end());
  const auto call = parse_compiler_call(family, arguments);
  return call.has(Role::compile) && !call.sources.empty() && std::ranges::count(call.sources, "-") == 0 &&
         std::ranges::none_of(arguments, keeps_intermediate_files);
}

Command raise_ninja_jobs(const Command& ninja, int jobs) {
  const Strings words(ninja.arguments.begin() + 1, ninja.arguments.end());
  const auto call = parse_ninja_call(words, jobs);
  if (call.raised == words || !has_only_compiles_pending(ninja, call.directory)) return ninja;
  return with_arguments(ninja, call.raised);
}

Command offer_whole_queue(const Command& ninja, int cpus) {
  // Only the files that other machines are compiling keep a launcher waiting, so this is enough for any
  // queue.
  constexpr int max_waiting_launchers = 256;
  const int jobs = cpus + max_waiting_launchers;
  auto call = parse_ninja_call({ninja.arguments.begin() + 1, ninja.arguments.end()}, jobs);
  if (!call.can_be_listed || !has_only_compiles_pending(ninja, call.directory)) return ninja;
  if (!call.has_jobs) call.raised.insert(call.raised.begin(), fmt::format("-j{}", jobs));
  auto raised = with_arguments(ninja, call.raised);
  (*raised.environment)[whole_queue_variable] = "1";
  return raised;
}

}  // namespace wheelmill::compile
