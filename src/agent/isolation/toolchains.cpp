#include "agent/isolation/toolchains.hpp"

#include <algorithm>
#include <set>

#include "agent/isolation/projects.hpp"
#include "base/files.hpp"

namespace wheelmill::agent {
namespace {

void add_once(Strings& list, const std::string& item) {
  if (std::ranges::find(list, item) == list.end()) list.push_back(item);
}

bool is_program_directory(const std::string& directory) {
  constexpr auto names =
      std::to_array<std::string_view>({"bin", "sbin", "libexec", "shims", "condabin", ".bin"});
  return std::ranges::count(names, file_name(directory)) > 0;
}

class Finder {
 public:
  explicit Finder(const std::string& home)
      : home_(normal_path(home)), real_home_(real_path(home).value_or(home_)) {}

  // Whether showing this directory would expose the user's home or hide one of the job's own directories.
  bool is_too_broad(const std::string& directory) const {
    const auto real = real_path(directory).value_or(directory);
    return is_within(home_, directory) || is_within(real_home_, real) || directory == "/tmp" ||
           directory == "/run" || is_within("/home/runner", directory);
  }

  void add_directory(const std::string& directory) {
    if (!is_directory(directory) || is_too_broad(directory)) return;
    directories_.insert(directory);
    directories_.insert(real_path(directory).value_or(directory));
  }

  // Adds a directory of programs and the toolchain that contains it. Does the same for the targets of its
  // symbolic links.
  void add_programs(const std::string& directory) {
    if (directory.starts_with("/usr/") && !directory.starts_with("/usr/local/")) return;
    if (directory == "/bin" || directory == "/sbin" || !visited_.insert(directory).second) return;
    const auto real = real_path(directory).value_or(directory);
    bool whole = add_toolchain_around(real);
    if (real != directory) whole |= add_toolchain_around(directory);
    whole = whole || !has_project_files(real);
    if (whole) add_directory(directory);
    for (const auto& name : list_directory(directory).value_or(Strings{})) {
      const auto path = join_path(directory, name);
      if (!whole && (name.starts_with('.') || !is_program(path))) continue;
      const auto target = read_link(path);
      if (!target) {
        if (!whole) directories_.insert(path);
        continue;
      }
      const auto program = normal_path(join_path(real, *target));
      if (!whole) links_[path] = program;
      if (!whole || target->contains('/')) add_linked_program(program);
    }
  }

  const StringMap& links() const { return links_; }
  Strings prefixes() const { return {prefixes_.begin(), prefixes_.end()}; }

  Strings outermost_directories() const {
    Strings kept;
    for (const auto& directory : directories_) {
      const bool inside =
          std::ranges::any_of(kept, [&](const auto& other) { return is_within(directory, other); });
      if (!inside) kept.push_back(directory);
    }
    return kept;
  }

 private:
  static bool is_program(const std::string& path) {
    const auto info = file_info(path);
    return info && info->kind == FileKind::file && (info->mode & 0111) != 0;
  }

  // The search stops below the home directory, because the home may be a checkout of the user's dotfiles.
  bool is_in_checkout(const std::string& directory) const {
    for (auto above = parent_path(real_path(directory).value_or(directory)); !is_too_broad(above);
         above = parent_path(above)) {
      if (is_checkout(above)) return true;
    }
    return false;
  }

  // Whether the directory is a project, is part of one, or has projects in it.
  bool has_project_files(const std::string& directory) const {
    const auto parent = parent_path(directory);
    return is_project(directory) || (!is_too_broad(parent) && is_project(parent)) ||
           is_in_checkout(directory) ||
           (!is_program_directory(directory) && std::ranges::any_of(subdirectories(directory), is_project));
  }

  // Adds the toolchain that contains this directory of programs. Returns false if there is none.
  bool add_toolchain_around(const std::string& directory) {
    const auto prefix = parent_path(directory);
    if (!is_program_directory(directory) || is_too_broad(prefix)) return false;
    // ~/.local is laid out like a toolchain, but its `share` holds the user's data.
    const bool is_local =
        prefix == real_path(home_ + "/.local").value_or("") || file_name(prefix) == ".local";
    const auto parts = is_local ? Strings{"lib"} : toolchain_parts(prefix, is_in_checkout(prefix));
    for (const auto& part : parts) {
      const auto path = join_path(prefix, part);
      if (is_file(path)) directories_.insert(path);
      if (part.empty() || !is_project(path)) add_directory(path);
    }
    if (!parts.empty()) prefixes_.insert(prefix);
    return !parts.empty();
  }

  // If the link's target is not in a toolchain, only that one file is shown.
  void add_linked_program(const std::string& program) {
    if (!is_file(program)) return;
    if (const size_t packages = program.find("/node_modules/"); packages != std::string::npos)
      return add_directory(program.substr(0, program.find('/', packages + 1)));
    const auto directory = parent_path(program);
    if (visited_.contains(directory) && directories_.contains(directory)) return;
    if (add_toolchain_around(directory)) return add_programs(directory);
    directories_.insert(program);
  }

  std::string home_;
  std::string real_home_;
  std::set<std::string> directories_;
  std::set<std::string> visited_;
  std::set<std::string> prefixes_;
  StringMap links_;
};

}  // namespace

Strings subdirectories(const std::string& directory) {
  Strings paths;
  for (const auto& name : list_directory(directory).value_or(Strings{})) {
    if (is_directory(join_path(directory, name))) paths.push_back(join_path(directory, name));
  }
  return paths;
}

bool in_system_directory(std::string_view path) {
  return std::ranges::any_of(system_directories, [&](auto directory) { return is_within(path, directory); });
}

Toolchains find_toolchains(const StringMap& user) {
  const auto home = value_or(user, "HOME", "/root");
  const auto search_path =
      value_or(user, "PATH") + ":/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
  Finder finder(home);
  Toolchains found;
  for (const auto entry : split(search_path, ':')) {
    const auto directory = normal_path(entry);
    if (!directory.starts_with('/') || !is_directory(directory) || finder.is_too_broad(directory)) continue;
    add_once(found.path, directory);
    finder.add_programs(directory);
    if (const auto python = real_path(directory + "/python3")) {
      add_once(found.python_prefixes, parent_path(parent_path(*python)));
    }
    if (is_directory(parent_path(directory) + "/conda-meta")) {
      for (const auto& prefix : subdirectories(parent_path(directory) + "/envs"))
        add_once(found.python_prefixes, prefix);
    }
  }

  const auto pyenv = value_or(user, "PYENV_ROOT", home + "/.pyenv");
  const auto uv = value_or(user, "XDG_DATA_HOME", home + "/.local/share") + "/uv/python";
  Strings collections{pyenv + "/versions", value_or(user, "UV_PYTHON_INSTALL_DIR", uv), "/opt/python"};
  for (const auto& version : subdirectories("/opt/hostedtoolcache/Python")) collections.push_back(version);
  for (const auto& collection : collections) {
    finder.add_directory(normal_path(collection));
    for (const auto& prefix : subdirectories(normal_path(collection)))
      add_once(found.python_prefixes, prefix);
  }
  if (is_directory(pyenv)) found.environment["PYENV_ROOT"] = pyenv;
  if (const auto rustup = value_or(user, "RUSTUP_HOME", home + "/.rustup"); is_directory(rustup)) {
    finder.add_directory(normal_path(rustup));
    found.environment["RUSTUP_HOME"] = rustup;
  }
  found.directories = finder.outermost_directories();
  found.links = finder.links();
  found.prefixes = finder.prefixes();
  return found;
}

}  // namespace wheelmill::agent
