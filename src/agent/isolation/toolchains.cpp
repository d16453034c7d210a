#include "agent/isolation/toolchains.hpp"

#include <algorithm>
#include <set>

#include "base/files.hpp"

namespace wheelmill::agent {
namespace {

void add_once(Strings& list, const std::string& item) {
  if (std::ranges::find(list, item) == list.end()) list.push_back(item);
}

Strings subfolders(const std::string& folder) {
  Strings paths;
  for (const auto& name : list_folder(folder).value_or(Strings{})) {
    if (is_folder(join_path(folder, name))) paths.push_back(join_path(folder, name));
  }
  return paths;
}

class Finder {
 public:
  explicit Finder(const std::string& home)
      : home_(normal_path(home)), real_home_(real_path(home).value_or(home_)) {}

  // Whether showing this folder would show the user's own files, or cover a folder that is the job's.
  bool too_wide(const std::string& folder) const {
    const auto real = real_path(folder).value_or(folder);
    return is_within(home_, folder) || is_within(real_home_, real) || folder == "/tmp" || folder == "/run" ||
           is_within("/home/runner", folder);
  }

  void add_folder(const std::string& folder) {
    if (!is_folder(folder) || too_wide(folder)) return;
    folders_.insert(folder);
    folders_.insert(real_path(folder).value_or(folder));
  }

  // Programs need the installation around them, and so do those that they are links to.
  void add_programs(const std::string& folder) {
    if (folder.starts_with("/usr/") && !folder.starts_with("/usr/local/")) return;
    if (folder == "/bin" || folder == "/sbin" || !visited_.insert(folder).second) return;
    add_folder(folder);
    add_installation(parent_path(folder));
    for (const auto& name : list_folder(folder).value_or(Strings{})) {
      const auto target = read_link(join_path(folder, name));
      if (!target || !target->contains('/')) continue;
      const auto program = normal_path(join_path(folder, *target));
      // A link to a lone file shows that file, not its neighbours.
      if (is_installation(parent_path(parent_path(program)))) {
        add_programs(parent_path(program));
      } else if (is_file(program)) {
        folders_.insert(program);
      }
    }
  }

  Strings outermost_folders() const {
    Strings kept;
    for (const auto& folder : folders_) {
      const bool inside =
          std::ranges::any_of(kept, [&](const auto& other) { return is_within(folder, other); });
      if (!inside) kept.push_back(folder);
    }
    return kept;
  }

 private:
  bool is_installation(const std::string& prefix) const {
    // ~/.local is laid out like one, and also holds the user's data.
    if (too_wide(prefix) || prefix == home_ + "/.local") return false;
    return std::ranges::any_of(
        std::array{"lib", "lib64", "libexec", "versions", "installs", "conda-meta", "nvvm"},
        [&](const char* sign) { return is_folder(join_path(prefix, sign)); });
  }

  void add_installation(const std::string& prefix) {
    if (is_installation(prefix)) add_folder(prefix);
    if (prefix == home_ + "/.local") add_folder(prefix + "/lib");
  }

  std::string home_;
  std::string real_home_;
  std::set<std::string> folders_;
  std::set<std::string> visited_;
};

}  // namespace

bool in_system_folder(std::string_view path) {
  return std::ranges::any_of(system_folders, [&](auto folder) { return is_within(path, folder); });
}

Toolchains find_toolchains(const StringMap& user) {
  const auto home = value_or(user, "HOME", "/root");
  const auto search_path =
      value_or(user, "PATH") + ":/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
  Finder finder(home);
  Toolchains found;
  for (const auto entry : split(search_path, ':')) {
    const auto folder = normal_path(entry);
    if (!folder.starts_with('/') || !is_folder(folder) || finder.too_wide(folder)) continue;
    add_once(found.path, folder);
    finder.add_programs(folder);
    if (const auto python = real_path(folder + "/python3")) {
      add_once(found.python_prefixes, parent_path(parent_path(*python)));
    }
    if (is_folder(parent_path(folder) + "/conda-meta")) {
      for (const auto& prefix : subfolders(parent_path(folder) + "/envs"))
        add_once(found.python_prefixes, prefix);
    }
  }

  const auto pyenv = value_or(user, "PYENV_ROOT", home + "/.pyenv");
  const auto uv = value_or(user, "XDG_DATA_HOME", home + "/.local/share") + "/uv/python";
  Strings collections{pyenv + "/versions", value_or(user, "UV_PYTHON_INSTALL_DIR", uv), "/opt/python"};
  for (const auto& version : subfolders("/opt/hostedtoolcache/Python")) collections.push_back(version);
  for (const auto& collection : collections) {
    finder.add_folder(normal_path(collection));
    for (const auto& prefix : subfolders(normal_path(collection))) add_once(found.python_prefixes, prefix);
  }
  if (is_folder(pyenv)) found.environment["PYENV_ROOT"] = pyenv;
  if (const auto rustup = value_or(user, "RUSTUP_HOME", home + "/.rustup"); is_folder(rustup)) {
    finder.add_folder(normal_path(rustup));
    found.environment["RUSTUP_HOME"] = rustup;
  }
  found.folders = finder.outermost_folders();
  return found;
}

}  // namespace wheelmill::agent
