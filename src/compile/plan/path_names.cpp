#include "compile/plan/path_names.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "base/files.hpp"
#include "compile/plan/build_directory.hpp"
#include "compile/plan/project.hpp"

namespace wheelmill::compile {
namespace {

std::string with_final_slash(std::string path) {
  while (path.ends_with('/')) path.pop_back();
  return path + "/";
}

// Returns the path up to the end of its first directory whose name matches the pattern, or an empty string if
// there is none.
std::string up_to_directory(const std::string& path, const std::string& pattern) {
  for (const auto name : split(path, '/')) {
    if (matches_name(pattern, std::string(name))) return {path.data(), name.data() + name.size()};
  }
  return "";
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
  NameChooser(const Places& places, bool has_debug_information)
      : places_(places),
        has_debug_information_(has_debug_information),
        source_(absolute(places.source)),
        build_(find_build_directory(places.directory, source_, absolute(places.output))),
        project_(find_project(places.directory, build_ && !build_->configured_from.empty()
                                                    ? build_->configured_from + "/CMakeLists.txt"
                                                    : places.source)) {}

  PathNames choose() {
    names_.project = project_.root;
    if (build_) names_.build_name = file_name(build_->path);
    name_project(names_.key);
    if (project_.is_throwaway) {
      name_project(names_.object);
    } else {
      names_.location = location();
      if (build_) name_build_directory(*build_);
    }
    for (const auto& directory : places_.include_directories) name_outside_directory(directory, "include/");
    if (!is_within(places_.toolchain, "/usr")) name_outside_directory(places_.toolchain, "toolchain/");

    names_.device = names_.object;
    names_.device.add(with_final_slash(project_.root), "./");
    return names_;
  }

 private:
  std::string absolute(const std::string& path) const {
    return normal_path(join_path(places_.directory, path));
  }

  // Returns each way in which the compile spells the build directory, with its fixed form.
  StringMap spellings(const BuildDirectory& build) const {
    const auto name = file_name(build.path);
    StringMap fixed;
    for (const auto& path : {build.path, places_.logical_directory, places_.output}) {
      if (const auto spelled = up_to_directory(path, name); spelled.ends_with(name))
        fixed[spelled] = spelled.substr(0, spelled.size() - name.size()) + build.fixed_name;
    }
    return fixed;
  }

  // meson keeps a module's objects and generated files in NAME.cpython-312-x86_64-linux-gnu.so.p.
  void name_meson_target(PathMap& paths) const {
    const auto target = up_to_directory(places_.output, "*.cpython-3*.so.p");
    if (!target.empty() && !target.starts_with('/'))
      paths.add(target + "/", target.substr(0, target.rfind(".cpython-3")) + ".so.p/");
  }

  void name_project(PathMap& paths) const {
    const auto& directory = places_.directory;
    paths.add(with_final_slash(project_.root), "./");
    // A checkout's build directories all get one name, because `location` tells them apart where that
    // matters.
    for (const auto& [spelled, fixed] : build_ ? spellings(*build_) : StringMap{})
      paths.add(spelled, project_.is_throwaway ? paths.map(fixed) : "build");
    name_meson_target(paths);
    // Debug information has the working directory without a final slash.
    if (directory == project_.root) paths.add(directory, ".");
    if (!is_within(directory, project_.root) && !(build_ && is_within(directory, build_->path)))
      paths.add(directory, "build");
    paths.add(places_.logical_directory, paths.map(directory));
  }

  std::string location() const {
    const auto& directory = places_.directory;
    const auto elsewhere = is_within(directory, project_.root) ? "" : " " + directory;
    if (!build_) return project_.root + elsewhere;
    const auto fixed = join_path(parent_path(build_->path), build_->fixed_name);
    return project_.root + " " + fixed + (is_within(directory, build_->path) ? "" : elsewhere);
  }

  // The build directory enters the object as the working directory, and in the names of generated files.
  void name_build_directory(const BuildDirectory& build) {
    const auto is_inside = [&](const std::string& path) { return is_within(absolute(path), build.path); };
    const auto& includes = places_.include_directories;
    if (!is_inside(".") && !is_inside(source_) && std::ranges::none_of(includes, is_inside)) return;
    // A debugger needs the real name to find a source that stays there.
    if (has_debug_information_ && is_inside(source_) && !build.is_temporary) return;
    // The files of another directory already have the fixed names.
    if (is_directory(join_path(parent_path(build.path), build.fixed_name))) return;

    for (const auto& [spelled, fixed] : spellings(build)) names_.object.add(spelled, fixed);
    name_meson_target(names_.object);
    const auto is_relative = [](const std::string& path) { return !path.starts_with('/'); };
    if (!has_debug_information_ ||
        (!is_relative(places_.source) && std::ranges::none_of(includes, is_relative)))
      return;
    std::string way_out;
    for (auto directory = places_.directory; is_inside(directory); directory = parent_path(directory))
      way_out += "../";
    names_.debug.add(way_out, with_final_slash(parent_path(build.path)));
  }

  void name_outside_directory(const std::string& spelled, const std::string& name_in_key) {
    const auto directory = absolute(spelled);
    // meson gives a relative path to an environment inside the project.
    const bool may_differ = spelled.starts_with('/') || spelled.contains("/site-packages/");
    if (!may_differ || is_within(source_, directory)) return;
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
  bool has_debug_information_;
  std::string source_;
  std::optional<BuildDirectory> build_;
  Project project_;
  std::vector<PythonDirectory> named_;
  PathNames names_;
};

}  // namespace

std::string PathNames::output_in_key(const std::string& output) const {
  if (project.empty()) return output;
  const auto name = replace_all(key.map(output), with_final_slash(project), "/./");
  return build_name.empty() ? name : replace_all(name, "/" + build_name + "/", "/build/");
}

Strings PathNames::debug_options() const {
  auto options = debug.options();
  for (auto& option : options) option.replace(0, option.find('='), "-fdebug-prefix-map");
  return options;
}

PathNames choose_path_names(const Places& places, bool has_debug_information) {
  return NameChooser(places, has_debug_information).choose();
}

}  // namespace wheelmill::compile
