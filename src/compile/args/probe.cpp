#include "compile/args/probe.hpp"

#include <algorithm>
#include <array>

#include "base/files.hpp"
#include "compile/args/words.hpp"

namespace wheelmill::compile {
namespace {

// The largest probe of a build system, CMake's compiler identification, has about 30 kB.
constexpr uint64_t largest_light_source = 64'000;

// In these patterns, `*` also matches a slash.
constexpr std::array generated_sources{
    "*/CMakeFiles/CMakeScratch/TryCompile-*", "*/CMakeFiles/CMakeTmp/*",
    "*/CMakeFiles/_CMakeLTOTest-*",           "*/CMakeFiles/*/CompilerId*/CMake*CompilerId.*",
    "*/meson-private/tmp*/testfile.*",        "*/meson-private/sanity*",
};

bool is_generated_probe(const std::string& source) {
  if (with_extension(file_name(source), "") == "conftest")
    return is_file(parent_path(source) + "/confdefs.h");
  return std::ranges::any_of(generated_sources,
                             [&](const char* pattern) { return matches_name(pattern, source); });
}

bool is_for_try_compile(const Call& call) {
  return std::ranges::any_of(call.values(Role::output), [](const std::string& output) {
    return matches_name("CMakeFiles/cmTC_?????.dir/*", output);
  });
}

bool adds_headers(const Call& call, const StringMap& variables) {
  // These cover nvcc's long options too, and the options that it passes to the host compiler.
  const auto names_headers = [](std::string_view word) {
    return std::ranges::any_of(std::array{"-I", "-isystem", "-iquote", "-idirafter", "-include", "@"},
                               [&](const char* option) { return word.contains(option); });
  };
  return std::ranges::any_of(
             call.words_except({Role::input, Role::output, Role::dependency_file, Role::dependency_target}),
             names_headers) ||
         names_headers(value_or(variables, "NVCC_PREPEND_FLAGS") +
                       value_or(variables, "NVCC_APPEND_FLAGS")) ||
         std::ranges::any_of(std::array{"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"},
                             [&](const char* name) { return !value_or(variables, name).empty(); });
}

// Whether the source is short, and includes no file by a path that leaves the include directories.
bool is_self_contained(const std::string& source) {
  if (file_info(source).value_or(FileInfo{}).size > largest_light_source) return false;
  const auto text = read_file(source).value_or("");
  return std::ranges::none_of(split_lines(text), [](std::string_view line) {
    return line.contains("include") && (line.contains("\"/") || line.contains("</") || line.contains("../"));
  });
}

}  // namespace

Probe recognise_probe(const Call& call, const std::string& directory, const StringMap& variables) {
  if (call.sources.size() != 1) return Probe::none;
  const auto source = normal_path(join_path(directory, call.sources.front()));
  const bool is_generated = is_generated_probe(source);
  if ((!is_generated && !is_for_try_compile(call)) || !is_file(source)) return Probe::none;
  const bool is_from_build_system = is_generated || matches_name("*/share/cmake*/Modules/*", source);
  return is_from_build_system && !adds_headers(call, variables) && is_self_contained(source)
             ? Probe::light
             : Probe::may_be_heavy;
}

}  // namespace wheelmill::compile
