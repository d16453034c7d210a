#include "scaffold/extension.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/suggestions.hpp"
#include "scaffold/layout.hpp"
#include "scaffold/switches.hpp"
#include "wheel/packaging/name.hpp"
#include "wheel/packaging/requirement.hpp"
#include "wheel/packaging/scanning.hpp"
#include "wheel/packaging/version.hpp"

namespace wheelmill::scaffold {
namespace {

using wheel::parse_requirement;

// Returns the value of a key in setup.cfg, and the indented lines that continue it.
Strings setup_cfg_values(std::string_view text, std::string_view section, std::string_view key) {
  Strings values;
  bool in_section = false;
  bool in_key = false;
  for (auto line : split_lines(without_bom(text))) {
    if (trim(line).empty() || trim(line).starts_with('#')) continue;
    if (line.starts_with('[')) in_section = trim(line) == section;
    if (line.front() != ' ' && line.front() != '\t') {
      const size_t sign = line.find_first_of("=:");
      in_key = in_section && sign != std::string_view::npos && trim(line.substr(0, sign)) == key;
      line.remove_prefix(sign + 1);
    }
    if (in_key && !trim(line).empty()) values.emplace_back(trim(line));
  }
  return values;
}

void add_declarations(Declared& declared, const SetupScript& script, std::string_view setup_cfg) {
  const auto values = [&](std::string_view section, std::string_view key) {
    auto found = script.argument(key);
    return found.empty() ? setup_cfg_values(setup_cfg, section, key) : found;
  };
  if (declared.name.empty()) declared.name = join(values("[metadata]", "name"), "");
  if (declared.version.empty()) declared.version = join(values("[metadata]", "version"), "");
  if (declared.python.empty()) declared.python = join(values("[options]", "python_requires"), ",");
  std::ranges::move(values("[options]", "setup_requires"), std::back_inserter(declared.build_requirements));
  std::ranges::move(values("[options]", "install_requires"), std::back_inserter(declared.requirements));
}

Result<Range> required_range(std::string_view what, const std::string& specifiers) {
  auto range = parse_range(specifiers);
  if (!range)
    return fail("the project requires {} {}, which is not a valid version specifier", what,
                quote(specifiers));
  return range;
}

Result<Range> required_torch(const Declared& declared) {
  std::string specifiers;
  for (const auto* list : {&declared.build_requirements, &declared.requirements}) {
    for (const auto& text : *list) {
      const auto requirement = parse_requirement(text);
      if (requirement.project == "torch" && requirement.marker.empty() && !requirement.specifiers.empty())
        specifiers += requirement.specifiers + ",";
    }
  }
  return required_range("torch", specifiers);
}

// Returns the declared build requirements, the packages that setup.py imports without declaring them, and the
// packages that torch's extension builder needs.
Result<Strings> build_requirements_of(const Declared& declared, const SetupScript& script) {
  bool setuptools = declared.backend.empty() || declared.backend.starts_with("setuptools");
  Strings implied{"wheel", "ninja", "numpy"};
  const auto imports = script.imports();
  for (const std::string module :
       {"packaging", "psutil", "pybind11", "Cython", "requests", "jinja2", "setuptools_scm"}) {
    if (imports.contains(module)) implied.push_back(module);
  }

  Strings all;
  std::set<std::string> projects;
  for (const auto& text : declared.build_requirements) {
    if (std::ranges::any_of(text, [](char c) { return c < ' ' || c > '~'; }) || text.contains("${{") ||
        trim(text).empty() || trim(text).starts_with('-')) {
      return fail("the build requirement {} is malformed", quote(text));
    }
    const auto requirement = parse_requirement(text);
    if (requirement.project == "torch") continue;
    if (requirement.project == "setuptools" && requirement.specifiers.empty()) continue;
    if (requirement.project == "setuptools" &&
        !parse_range(requirement.specifiers).value_or(Range()).has({70, 1}))
      setuptools = false;
    if (projects.insert(requirement.project).second || !requirement.specifiers.empty())
      all.emplace_back(trim(text));
  }
  // Older setuptools, such as the one that comes with Python 3.11, cannot build wheels by itself.
  if (setuptools) all.insert(all.begin(), "setuptools>=70.1");
  for (const auto& name : implied) {
    if (!projects.contains(wheel::normal_project(name))) all.push_back(name);
  }
  return all;
}

std::string text_of_file(const std::string& directory, std::string_view name) {
  return read_file(join_path(directory, name)).value_or("");
}

std::string version_of(const Declared& declared, const std::string& directory, const Layout& layout) {
  Strings candidates{declared.version};
  for (const auto& package : layout.packages) {
    for (const auto* name : {"__init__.py", "version.py", "_version.py"})
      candidates.push_back(join(SetupScript(text_of_file(package, name)).assigned("__version__"), ""));
  }
  for (const auto* name : {"version.txt", "VERSION"})
    candidates.emplace_back(trim(without_bom(text_of_file(directory, name))));
  const auto found = std::ranges::find_if(
      candidates, [](const auto& text) { return wheel::parse_version(text).has_value(); });
  return found == candidates.end() ? "" : *found;
}

Strings modules_of(const Layout& layout, const SetupScript& script) {
  Strings modules;
  for (const auto& package : layout.packages) modules.push_back(file_name(package));
  // Import the compiled module only if there is exactly one, because with several, some may not be built. A
  // library that only registers operators cannot be imported.
  const auto compiled = script.extension_names();
  if (compiled.size() == 1 && layout.has_python_module && is_module_name(*compiled.begin()) &&
      !std::ranges::count(modules, *compiled.begin())) {
    modules.push_back(*compiled.begin());
  }
  return modules;
}

}  // namespace

bool is_module_name(std::string_view text) {
  return std::ranges::all_of(split(text, '.'), [](std::string_view part) {
    return !part.empty() && !wheel::is_digit(part.front()) && std::ranges::all_of(part, [](char c) {
      return wheel::is_letter(c) || wheel::is_digit(c) || c == '_';
    });
  });
}

Result<Extension> read_extension(const std::string& directory, const std::string& root, Declared declared) {
  const auto setup_py = join_path(directory, "setup.py");
  if (!is_file(setup_py) && !is_file(join_path(directory, "pyproject.toml"))) {
    return fail("{} has neither a setup.py nor a pyproject.toml", directory)
        .help("name the directory of the extension");
  }
  const SetupScript script(is_file(setup_py) ? TRY(read_file(setup_py)) : "");
  add_declarations(declared, script, text_of_file(directory, "setup.cfg"));
  const auto layout = read_layout(directory, declared.name);

  Extension extension{.name = declared.name,
                      .version = version_of(declared, directory, layout),
                      .python = TRY(required_range("Python", declared.python)),
                      .torch = TRY(required_torch(declared)),
                      .build_requirements = TRY(build_requirements_of(declared, script)),
                      .modules = modules_of(layout, script),
                      .has_cuda = script.uses("CUDAExtension") || layout.has_cuda,
                      .has_submodules = text_of_file(root, ".gitmodules").contains("[submodule")};
  extension.builds_for_cpu = !script.uses("CUDAExtension") || script.uses("CppExtension");
  extension.looks_for_gpu = script.uses("is_available");
  extension.compiles_kernels = script.uses("CUDAExtension") && layout.has_cuda;
  extension.needs_history = std::ranges::any_of(extension.build_requirements, [](const auto& text) {
    const auto project = parse_requirement(text).project;
    return project.ends_with("-scm") || project.ends_with("-vcs") || project.contains("version");
  });
  find_switches(script, extension);
  return extension;
}

}  // namespace wheelmill::scaffold
