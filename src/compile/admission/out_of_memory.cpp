#include "compile/admission/out_of_memory.hpp"

#include <algorithm>
#include <array>

namespace wheelmill::compile {
namespace {

// How gcc, clang, nvcc and their tools report a lack of memory. Each text begins a line, or follows "PROGRAM:
// ".
constexpr std::array memory_reports{
    "fatal error: Killed signal terminated program",
    "internal compiler error: Killed",
    "error: unable to execute command: Killed",
    "out of memory allocating",
    "virtual memory exhausted",
    "LLVM ERROR: out of memory",
    "Catastrophic error: out of memory",
    "catastrophic error: out of memory",
    "ptxas fatal   : Memory allocation failure",
    "terminate called after throwing an instance of 'std::bad_alloc'",
};

bool reports_lack_of_memory(std::string_view line) {
  if (line == "Killed") return true;  // A shell between a driver and its tool prints this.
  if (line.starts_with("nvcc error   : ")) return line.contains("died due to signal 9");
  const size_t space = line.find(' ');
  const bool has_program = space != std::string_view::npos && line.substr(0, space).ends_with(':');
  return std::ranges::any_of(memory_reports, [&](std::string_view report) {
    return line.starts_with(report) || (has_program && line.substr(space + 1).starts_with(report));
  });
}

// Matches "a.c:3:5: error: ..." from gcc and clang, and "k.cu(3): error: ..." from nvcc's tools.
bool reports_source_error(std::string_view line) {
  const size_t end = std::min(line.find(": error"), line.find(": fatal error"));
  if (end == std::string_view::npos) return false;
  auto place = line.substr(0, end);
  const bool has_brackets = place.ends_with(')');
  place.remove_suffix(has_brackets ? 1 : 0);
  const size_t before_number = place.find_last_not_of("0123456789");
  return before_number != std::string_view::npos && before_number + 1 < place.size() &&
         place[before_number] == (has_brackets ? '(' : ':');
}

}  // namespace

bool ran_out_of_memory(const Captured& result) {
  if (result.status == 0) return false;
  constexpr int killed_by_signal = 128 + 9;
  constexpr auto no_memory_on_windows = static_cast<int>(0xC0000017);
  if (result.status == killed_by_signal || result.status == no_memory_on_windows) return true;
  // A compile with an error in its source never counts. The error message quotes the source, which can
  // contain any text, and more memory would not fix the error.
  const auto messages = without_escapes(result.error);
  const auto lines = split_lines(messages);
  return std::ranges::any_of(lines, reports_lack_of_memory) &&
         std::ranges::none_of(lines, reports_source_error);
}

}  // namespace wheelmill::compile
