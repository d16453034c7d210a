#include "agent/isolation/projects.hpp"

#include <algorithm>

#include "base/files.hpp"

namespace wheelmill::agent {
namespace {

// The directories that `make install` fills, and those of cross compilers, ROCm and JDKs.
constexpr std::string_view installed_parts =
    "bin sbin lib lib32 lib64 libexec include share ssl *-linux-* *-none-* *-w64-* sysroot "
    "amdgcn llvm hip .info conf jmods release";
// An entry with one of these names proves that a directory is a toolchain.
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

// Detects pyenv, rbenv, asdf, mise and Homebrew. They are installed with `git clone`, so they look like
// projects.
bool is_version_manager(const std::string& prefix) {
  return (has_any(prefix, "shims") && has_any(prefix, "versions installs")) || has_any(prefix, "Cellar");
}

// Whether `lib` holds built libraries rather than source code.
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
    // The toolchain and the project share a directory, as after `python -m venv .`. Show only the toolchain.
    return entries_like(prefix, fmt::format("bin lib lib64 libexec include share {}", toolchain_marks));
  }
  if (project || (in_checkout && !has_built_libraries(prefix))) return {};
  // Nothing proves that the directory is a toolchain, so show only the usual installation directories.
  return has_any(prefix, "lib lib64 libexec") ? entries_like(prefix, installed_parts) : Strings{};
}

}  // namespace wheelmill::agent
