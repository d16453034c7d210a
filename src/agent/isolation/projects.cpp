#include "agent/isolation/projects.hpp"

#include <algorithm>

#include "base/files.hpp"

namespace wheelmill::agent {
namespace {

// The directories that `make install` fills, a cross compiler's own, and those of ROCm and of a JDK.
constexpr std::string_view installed_parts =
    "bin sbin lib lib32 lib64 libexec include share ssl *-linux-* *-none-* *-w64-* sysroot "
    "amdgcn llvm hip .info conf jmods release";
// Only a toolchain has these.
constexpr std::string_view toolchain_marks = "pyvenv.cfg conda-meta nvvm";

bool has_any(const std::string& directory, std::string_view names) {
  return std::ranges::any_of(split_words(names),
                             [&](auto name) { return link_info(join_path(directory, name)).has_value(); });
}

Strings entries_like(const std::string& directory, std::string_view patterns) {
  auto names = list_directory(directory).value_or(Strings{});
  std::erase_if(names, [&, words = split_words(patterns)](const std::string& name) {
    return std::ranges::none_of(words, [&](auto word) { return matches_name(std::string(word), name); });
  });
  return names;
}

// These install themselves with `git clone`: pyenv, rbenv, asdf, mise and Homebrew.
bool is_version_manager(const std::string& prefix) {
  return (has_any(prefix, "shims") && has_any(prefix, "versions installs")) || has_any(prefix, "Cellar");
}

// As opposed to a `lib` directory that holds source code.
bool has_built_libraries(const std::string& prefix) {
  return has_any(prefix, "lib64") ||
         !entries_like(prefix + "/lib", "*.so *.so.* *.a *.dylib gcc clang python[23]* node_modules").empty();
}

}  // namespace

bool is_checkout(const std::string& directory) { return has_any(directory, ".git .hg .svn .jj"); }

bool is_project(const std::string& directory) {
  return is_checkout(directory) ||
         has_any(directory,
                 ".env .envrc pyproject.toml setup.py package.json Cargo.toml go.mod Gemfile CMakeLists.txt");
}

Strings toolchain_parts(const std::string& prefix, bool in_checkout) {
  if (is_version_manager(prefix) || file_name(prefix) == "node_modules") return {""};
  const bool project = is_project(prefix);
  if (has_any(prefix, toolchain_marks) || has_any(prefix, "pkg/tool")) {
    if (!project) return {""};
    // As after `python -m venv .` in a project.
    return entries_like(prefix, fmt::format("bin lib lib64 libexec include share {}", toolchain_marks));
  }
  if (project || (in_checkout && !has_built_libraries(prefix))) return {};
  // Nothing proves that the directory is a toolchain, so its other files stay hidden.
  return has_any(prefix, "lib lib64 libexec") ? entries_like(prefix, installed_parts) : Strings{};
}

}  // namespace wheelmill::agent
