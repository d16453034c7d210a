#include "report/model/error_signs.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace wheelmill::report {
namespace {

using Signs = std::initializer_list<std::string_view>;

bool contains_any(std::string_view line, Signs signs) {
  return std::ranges::any_of(signs, [&](auto sign) { return line.contains(sign); });
}

bool starts_with_any(std::string_view line, Signs signs) {
  return std::ranges::any_of(signs, [&](auto sign) { return line.starts_with(sign); });
}

// True for warnings, notes and source code quoted by a compiler. These lines may contain any words.
bool is_remark(std::string_view line) { return contains_any(line, {" | ", ": warning", ": note:"}); }

// True for a source location such as "a.cpp:3:7", "a.cu(3)" or "a.cpp(3,7)".
bool is_source_location(std::string_view text) {
  const size_t mark = text.find_last_not_of("0123456789,)");
  return mark != std::string_view::npos && mark > 0 && mark + 1 < text.size() &&
         text[mark] == (text.ends_with(')') ? '(' : ':');
}

bool is_compiler_name(std::string_view text) {
  return !text.contains(' ') &&
         contains_any(text.substr(text.rfind('/') + 1), {"gcc", "g++", "c++", "cc1", "clang", "<command"});
}

// True for names such as "/usr/bin/ld", "x86_64-conda-linux-gnu-ld" or "ld.lld".
bool is_linker_name(std::string_view text) {
  const auto name = text.substr(text.find_last_of("/-") + 1);
  return name == "ld" || name == "mold" || starts_with_any(name, {"ld.", "ld64."});
}

}  // namespace

bool is_out_of_memory(std::string_view line) {
  if (line.contains("Killed")) {
    // The last pattern is the shell's message: "build.sh: line 3: 4711 Killed   python setup.py".
    return line == "Killed" || contains_any(line, {"Killed signal terminated", ": Killed"}) ||
           (line.contains(": line ") && line.contains(" Killed  "));
  }
  if (line.contains("memory") && !is_remark(line)) {
    return contains_any(line, {"virtual memory exhausted", "ran out of memory on", "out of memory allocating",
                               "LLVM ERROR: out of memory", "error: out of memory"});
  }
  return contains_any(line, {"died due to signal 9", "Memory allocation failure"});
}

bool is_linker_error(std::string_view line) {
  if (starts_with_any(line, {"Undefined symbols for architecture", "nvlink error", "nvlink fatal"}))
    return true;
  if (is_remark(line)) return false;
  const size_t colon = std::min(line.find(": "), line.size());
  return contains_any(line, {": undefined reference to ", ": multiple definition of ", ": relocation ",
                             "error LNK"}) ||
         (is_linker_name(line.substr(0, colon)) &&
          starts_with_any(line.substr(colon), {": cannot find ", ": error: ", ": fatal: ", ": library "}));
}

bool is_compiler_error(std::string_view line) {
  if (starts_with_any(line, {"nvcc ", "ptxas ", "fatbinary "}))
    return contains_any(line, {" fatal   :", " error   :", " fatal :", " error :"});
  if (line.starts_with("error[E")) return true;
  if (!line.contains("rror")) return false;
  if (line.starts_with("cl : Command line error")) return true;
  return std::ranges::any_of(
      Signs{": error", ": fatal error", ": internal compiler error", ": catastrophic error", ": Error:"},
      [&](auto sign) {
        const auto before = line.substr(0, line.find(sign));
        return before.size() < line.size() && !is_remark(before) &&
               (is_source_location(trim(before)) || is_compiler_name(before));
      });
}

bool leads_to_error(std::string_view line) {
  return line.starts_with("In file included from ") ||
         (line.starts_with("from ") && (line.ends_with(':') || line.ends_with(','))) ||
         contains_any(line, {": In ", ": in function ", ":   required "});
}

bool is_tool_error(std::string_view line) {
  if (line.starts_with("ERROR: ")) {
    return contains_any(line,
                        {"Could not ", "No matching distribution", "Cannot install ", "ResolutionImpossible",
                         "is not a supported wheel", "requires a different Python", "Invalid requirement"});
  }
  return starts_with_any(line, {"CMake Error", "× No solution found", "configure: error: "});
}

bool may_be_error(std::string_view line) {
  // These messages only report that something earlier failed.
  if (contains_any(line,
                   {"the step ended with status", "subprocess-exited-with-error", "dependency resolver"}))
    return false;
  // Scripts and cibuildwheel look for an image before they pull it.
  if (line.contains("No such image")) return false;
  return contains_any(to_lower(line),
                      {"error: ", "fatal: ", ": not found", "command not found", "permission denied",
                       "no such file or directory", "no space left", "segmentation fault"}) ||
         line.starts_with("E: ");
}

}  // namespace wheelmill::report
