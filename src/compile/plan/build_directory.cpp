#include "compile/plan/build_directory.hpp"

#include <array>

#include "base/files.hpp"
#include "compile/plan/project.hpp"

namespace wheelmill::compile {
namespace {

struct Naming {
  const char* pattern;
  const char* fixed_name;
  bool is_temporary = false;
};

constexpr auto namings = std::to_array<Naming>({
    {"temp.linux-*", "temp"},  // setuptools
    // scikit-build-core's {wheel_tag} and {cache_tag}, and scikit-build's _skbuild/linux-x86_64-3.12.
    {"[cp]p3[0-9]*-*-*linux*", "python3"},
    {"cpython-3[0-9][0-9]", "python3"},
    {"linux-*-3.[0-9]*", "python3"},
    // meson-python's editable builds.
    {"cp3[0-9][0-9]", "python3"},
    {"cp3[0-9][0-9]t", "python3"},
    // Python's tempfile adds eight random characters. scikit-build-core uses it with no prefix, and
    // setuptools adds a suffix for editable builds.
    {".mesonpy-*", ".mesonpy-XXXXXXXX", true},
    {"tmp????????", "tmpXXXXXXXX", true},
    {"tmp????????.build-temp", "tmpXXXXXXXX", true},
});

// Searches upwards, as far as the root of a project.
std::optional<BuildDirectory> innermost_match(std::string path) {
  for (; path != "/" && !has_project_marker(path); path = parent_path(path)) {
    for (const auto& naming : namings) {
      if (!matches_name(naming.pattern, file_name(path))) continue;
      // setuptools repeats the path of a generated source, build directory included, under that directory.
      const auto part = "/" + file_name(path);
      const size_t end = (path + "/").find(part + "/") + part.size();
      return BuildDirectory{path.substr(0, end), naming.fixed_name, naming.is_temporary};
    }
  }
  return std::nullopt;
}

// Returns the source directory of the outermost CMake build between the two directories, or an empty string.
std::string cmake_source_directory(std::string inner, const std::string& outer) {
  constexpr std::string_view setting = "\nCMAKE_HOME_DIRECTORY:INTERNAL=";
  std::string cache;
  for (; is_within(inner, outer); inner = parent_path(inner)) {
    if (is_file(inner + "/CMakeCache.txt")) cache = inner + "/CMakeCache.txt";
  }
  const auto text = cache.empty() ? "" : read_file(cache).value_or("");
  const size_t found = text.find(setting);
  if (found == std::string::npos) return "";
  const size_t start = found + setting.size();
  return text.substr(start, text.find('\n', start) - start);
}

}  // namespace

std::optional<BuildDirectory> find_build_directory(const std::string& working_directory,
                                                   const std::string& source, const std::string& output) {
  for (const auto& start : {working_directory, parent_path(output)}) {
    auto build = innermost_match(start);
    if (!build) continue;
    if (!is_within(source, build->path)) return build;
    // The source was generated or downloaded by the build, or else this directory holds the project.
    if (const auto top = cmake_source_directory(start, build->path); top.starts_with('/')) {
      if (is_within(real_path(top).value_or(top), build->path)) continue;
      build->configured_from = top;
      return build;
    }
    if (build->fixed_name == "temp" || is_directory(build->path + "/meson-private")) return build;
  }
  return std::nullopt;
}

}  // namespace wheelmill::compile
