#include "compile/plan/path_names.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "base/files.hpp"
#include "compile/plan/project.hpp"

namespace wheelmill::compile {
namespace {

std::string with_final_slash(std::string path) {
  while (path.ends_with('/')) path.pop_back();
  return path + "/";
}

// Returns the path up to the end of setuptools' temp.PLATFORM-PYTHON directory, or an empty string if there
// is none.
std::string setuptools_directory(const std::string& path) {
  const size_t start = path.find("/temp.linux-");
  return start == std::string::npos ? "" : path.substr(0, path.find('/', start + 1));
}

// uv can install a package as a tree of symbolic links. Returns the directory that such a tree mirrors,
// judged by its first file. Returns "/" for any other directory.
std::string linked_directory(const std::string& directory) {
  constexpr int deepest = 8;
  std::string first_file;
  for (int depth = 0; depth < deepest; ++depth) {
    const auto names = list_directory(directory + first_file).value_or(Strings{});
    if (names.empty()) break;
    first_file += "/" + names.front();
  }
  const auto real = real_path(directory + first_file).value_or("/");
  const bool mirrors = real.size() > first_file.size() && real.ends_with(first_file);
  return mirrors ? real.substr(0, real.size() - first_file.size()) : "/";
}

// "/usr/include/python3.12" becomes "/usr/include/python3".
std::string without_python_version(std::string path) {
  constexpr std::string_view python = "/python3";
  for (size_t at = 0; (at = path.find(python, at)) != std::string::npos;) {
    at += python.size();
    path.erase(at, path.find_first_not_of(".0123456789", at) - at);
  }
  return path;
}

// A directory that belongs to one Python, and the fixed name that it gets for every Python.
struct PythonDirectory {
  std::string root;  // The root of the Python environment, or its site-packages directory.
  std::string name;
};

class NameChooser {
 public:
  explicit NameChooser(const Places& places)
      : places_(places),
        project_(find_project(places.directory, places.source)),
        source_(normal_path(join_path(places.directory, places.source))) {}

  PathNames choose() {
    names_.project = project_.root;
    name_project(names_.key);
    if (project_.is_throwaway) {
      name_project(names_.object);
    } else {
      names_.location =
          project_.root + (is_within(places_.directory, project_.root) ? "" : " " + places_.directory);
      name_working_directory();
    }
    for (const auto& directory : places_.include_directories) name_outside_directory(directory, "include/");
    if (!is_within(places_.toolchain, "/usr")) name_outside_directory(places_.toolchain, "toolchain/");

    names_.device = names_.object;
    names_.device.add(with_final_slash(project_.root), "./");
    return names_;
  }

 private:
  void name_project(PathMap& paths) const {
    const auto& directory = places_.directory;
    paths.add(with_final_slash(project_.root), "./");
    for (const auto& path : {directory, places_.output, join_path(directory, places_.output)}) {
      if (const auto build = setuptools_directory(path); !build.empty())
        paths.add(build, paths.map(parent_path(build) + "/temp"));
    }
    // Debug information has the working directory without a final slash.
    if (directory == project_.root) paths.add(directory, ".");
    if (!is_within(directory, project_.root)) paths.add(directory, "build");
    paths.add(places_.logical_directory, paths.map(directory));
  }

  // torch runs ninja in setuptools' build directory, so that directory's name enters the debug information.
  // The name is replaced unless a debugger needs it, which it does for files inside it and for relative
  // paths.
  void name_working_directory() {
    for (const auto& directory : {places_.directory, places_.logical_directory}) {
      const auto build = setuptools_directory(directory);
      const auto needs_it = [&](const std::string& path) {
        return !path.starts_with('/') || path.starts_with(build);
      };
      if (!build.empty() && !needs_it(places_.source) &&
          std::ranges::none_of(places_.include_directories, needs_it))
        names_.object.add(build, parent_path(build) + "/temp");
    }
  }

  void name_outside_directory(const std::string& spelled, const std::string& name_in_key) {
    const auto directory = normal_path(spelled);
    if (!spelled.starts_with('/') || is_within(source_, directory)) return;
    const auto python = find_python_directory(directory);
    const bool is_renamed = python && claim_name(*python);
    if (!is_renamed && is_within(directory, project_.root)) return;

    // gcc resolves the links in a system header's path when that makes it shorter.
    for (const auto& alias : {spelled, real_path(spelled).value_or("/"), linked_directory(spelled)}) {
      const bool is_own = is_within(source_, alias) ||
                          (is_within(alias, project_.root) && !find_python_directory(normal_path(alias)));
      if (is_own) continue;
      names_.key.add(with_final_slash(alias), is_renamed ? python->name : name_in_key);
      if (is_renamed) names_.object.add(with_final_slash(alias), python->name);
    }
  }

  std::optional<PythonDirectory> find_python_directory(const std::string& directory) const {
    std::string below;  // The last directory that was passed on the way up.
    for (auto root = directory; root != "/"; root = parent_path(below = root)) {
      const auto named = [&](const char* name) {
        return PythonDirectory{
            root, with_final_slash(name + without_python_version(directory.substr(root.size())))};
      };
      if (file_name(root) == "site-packages" || file_name(root) == "dist-packages") {
        // If an installed package compiles its own sources, that package is the project.
        if (is_within(source_, below.empty() ? root : below)) return std::nullopt;
        return named("site-packages");
      }
      if (is_within(source_, root) || root == "/usr" || root == "/usr/local") continue;
      if (is_file(root + "/pyvenv.cfg")) return named("venv");
      if (is_file(root + "/bin/python3")) return named("python");
    }
    const auto name = without_python_version(directory);
    if (name == directory || is_within(directory, project_.root)) return std::nullopt;
    return PythonDirectory{directory, with_final_slash(name)};
  }

  // Returns false if a file in another Python environment could get the same name. The later directory then
  // keeps its real path.
  bool claim_name(const PythonDirectory& wanted) {
    const bool is_taken = std::ranges::any_of(named_, [&](const PythonDirectory& other) {
      return other.root != wanted.root &&
             (other.name.starts_with(wanted.name) || wanted.name.starts_with(other.name));
    });
    if (!is_taken) named_.push_back(wanted);
    return !is_taken;
  }

  const Places& places_;
  Project project_;
  std::string source_;
  std::vector<PythonDirectory> named_;
  PathNames names_;
};

}  // namespace

std::string PathNames::output_in_key(const std::string& output) const {
  return project.empty() ? output : replace_all(key.map(output), with_final_slash(project), "/./");
}

PathNames choose_path_names(const Places& places) { return NameChooser(places).choose(); }

}  // namespace wheelmill::compile
