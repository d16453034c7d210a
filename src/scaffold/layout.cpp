#include "scaffold/layout.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"
#include "scaffold/extension.hpp"
#include "wheel/packaging/name.hpp"

namespace wheelmill::scaffold {
namespace {

bool is_auxiliary_name(std::string_view name) {
  static const auto names = split_words(
      "test tests testing bench benchmark benchmarks doc docs example examples script scripts tools build "
      "dist "
      "third_party thirdparty 3rdparty external vendor node_modules");
  return name.starts_with('.') || std::ranges::count(names, name) > 0;
}

void read_native_source(const std::string& path, Layout& layout) {
  const auto has_ending = [&](std::string_view endings) {
    return std::ranges::any_of(split_words(endings), [&](auto ending) { return path.ends_with(ending); });
  };
  if (!has_ending(".cpp .cc .cxx .cu")) return;
  layout.has_cuda |= has_ending(".cu");
  layout.has_python_module |= read_file(path).value_or("").contains("PYBIND11_MODULE");
}

// Does not follow symbolic links, and skips virtual environments and nested repositories.
void scan_sources(const std::string& directory, Layout& layout) {
  for (const auto& name : list_directory(directory).value_or(Strings())) {
    const auto path = join_path(directory, name);
    const auto info = link_info(path);
    if (!info || is_auxiliary_name(name)) continue;
    if (info->kind == FileKind::directory) {
      const bool foreign =
          link_info(path + "/pyvenv.cfg") || link_info(path + "/conda-meta") || link_info(path + "/.git");
      if (!foreign) scan_sources(path, layout);
    }
    if (info->kind == FileKind::file) read_native_source(path, layout);
  }
}

}  // namespace

Layout read_layout(const std::string& directory, const std::string& project) {
  Layout layout;
  scan_sources(directory, layout);
  for (const auto* place : {".", "src", "python"}) {
    const auto parent = normal_path(join_path(directory, place));
    for (const auto& name : list_directory(parent).value_or(Strings())) {
      const auto path = join_path(parent, name);
      if (name.contains('.') || !is_module_name(name) || is_auxiliary_name(name) ||
          !is_file(path + "/__init__.py"))
        continue;
      if (wheel::normal_project(name) == wheel::normal_project(project)) {
        layout.packages = {path};
        return layout;
      }
      if (name != "src" && name != "python") layout.packages.push_back(path);
    }
  }
  return layout;
}

}  // namespace wheelmill::scaffold
