#include "agent/isolation/settings_files.hpp"

#include <set>

#include "base/files.hpp"

namespace wheelmill::agent {
namespace {

// A directory in this list means all files directly in it.
constexpr std::string_view system_settings =
    "etc/pip.conf etc/pip etc/xdg/pip etc/uv etc/xdg/uv etc/npmrc etc/yarnrc etc/netrc "
    "etc/conda etc/conda/condarc.d var/lib/conda var/lib/conda/condarc.d etc/pixi "
    "etc/apt/apt.conf etc/apt/apt.conf.d etc/apt/auth.conf etc/apt/auth.conf.d etc/apt/sources.list "
    "etc/apt/sources.list.d etc/yum.conf etc/yum.repos.d etc/dnf/dnf.conf etc/zypp/credentials.d "
    "etc/zypp/repos.d etc/pacman.conf etc/apk/repositories etc/wgetrc etc/gitconfig "
    "etc/environment etc/environment.d etc/profile etc/profile.d etc/bash.bashrc etc/bashrc "
    "etc/sysconfig/proxy etc/default/docker etc/docker/daemon.json etc/systemd/system/docker.service.d";

// Paths relative to a toolchain. These include the files in which installers record URLs and command lines.
constexpr std::string_view prefix_settings =
    "pip.conf uv.toml uv-receipt.toml pipx_metadata.json pyvenv.cfg bin/activate bin/activate.csh "
    "bin/activate.fish bin/postactivate .condarc condarc condarc.d .mambarc conda-meta/history "
    "conda-meta/state etc/conda/activate.d etc/conda/env_vars.d pkgs/urls pkgs/urls.txt "
    ".npmrc etc/npmrc lib/node_modules/npm/npmrc .netrc .pypirc";

void add_settings_files(const std::string& top, std::string_view names, std::set<std::string>& files) {
  const auto add = [&](const std::string& path) {
    if (is_file(path)) files.insert({path, real_path(path).value_or(path)});
  };
  for (const auto name : split_words(names)) {
    const auto path = join_path(top, name);
    const auto info = file_info(path);
    if (!info) continue;
    add(path);
    if (info->kind != FileKind::directory) continue;
    for (const auto& entry : list_directory(path).value_or(Strings{})) add(join_path(path, entry));
  }
}

}  // namespace

Strings find_settings_files(const Toolchains& toolchains) {
  std::set<std::string> prefixes{"/usr", "/usr/local"};
  prefixes.insert(toolchains.prefixes.begin(), toolchains.prefixes.end());
  prefixes.insert(toolchains.python_prefixes.begin(), toolchains.python_prefixes.end());
  // A job sees all of /opt, including toolchains that are not on the PATH.
  for (const auto& name : list_directory("/opt").value_or(Strings{})) prefixes.insert("/opt/" + name);
  // Add conda environments, and the installations of version managers such as pyenv and asdf.
  for (const auto& prefix : Strings(prefixes.begin(), prefixes.end())) {
    auto collections = subdirectories(prefix + "/installs");
    collections.insert(collections.end(), {prefix + "/envs", prefix + "/versions"});
    for (const auto& collection : collections) {
      for (const auto& inner : subdirectories(collection)) {
        prefixes.insert(inner);
        for (const auto& environment : subdirectories(inner + "/envs")) prefixes.insert(environment);
      }
    }
  }

  std::set<std::string> files;
  add_settings_files("/", system_settings, files);
  for (const auto& prefix : prefixes) add_settings_files(prefix, prefix_settings, files);
  return {files.begin(), files.end()};
}

std::string read_settings_file(const std::string& path) {
  constexpr uint64_t largest = uint64_t{16} << 20;
  return file_info(path).value_or(FileInfo{}).size > largest ? "" : read_file(path).value_or("");
}

}  // namespace wheelmill::agent
