#include "scaffold/layout.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"
#include "scaffold/extension.hpp"
#include "wheel/name.hpp"

namespace wheelmill::scaffold {
namespace {

bool is_beside_the_product(std::string_view name) {
  static const auto names = split_words(
      "test tests testing bench benchmark benchmarks doc docs example examples script scripts tools build "
      "dist "
      "third_party thirdparty 3rdparty external vendor node_modules");
  return name.starts_with('.') || std::ranges::count(names, name) > 0;
}

// Follows no link, and enters no virtual environment or other repository.
void scan_sources(const std::string& folder, Layout& layout) {
  for (const auto& name : list_folder(folder).value_or(Strings())) {
    const auto path = join_path(folder, name);
    const auto info = link_info(path);
    if (!info || is_beside_the_product(name)) continue;
    if (info->kind == FileKind::folder) {
      const bool foreign =
          link_info(path + "/pyvenv.cfg") || link_info(path + "/conda-meta") || link_info(path + "/.git");
      if (!foreign) scan_sources(path, layout);
    }
    const bool is_cuda = name.ends_with(".cu");
    const bool is_source =
        is_cuda || name.ends_with(".cpp") || name.ends_with(".cc") || name.ends_with(".cxx");
    if (info->kind != FileKind::file || !is_source) continue;
    layout.has_cuda |= is_cuda;
    if (!layout.has_python_module)
      layout.has_python_module = read_file(path).value_or("").contains("PYBIND11_MODULE");
  }
}

}  // namespace

Layout read_layout(const std::string& folder, const std::string& project) {
  Layout layout;
  scan_sources(folder, layout);
  for (const auto* place : {".", "src", "python"}) {
    const auto parent = normal_path(join_path(folder, place));
    for (const auto& name : list_folder(parent).value_or(Strings())) {
      const auto path = join_path(parent, name);
      if (name.contains('.') || !is_module_name(name) || is_beside_the_product(name) ||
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
