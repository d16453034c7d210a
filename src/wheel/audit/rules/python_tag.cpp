// Checks that the Python and ABI tags match the Python that the extension modules were built for.
#include <algorithm>
#include <set>

#include "base/files.hpp"
#include "wheel/audit/rules/rules.hpp"
#include "wheel/packaging/scanning.hpp"

namespace wheelmill::wheel {
namespace {

// Returns the ABI tag in a module's file name: "cp312" for _C.cpython-312-x86_64-linux-gnu.so or
// _C.cp312-win_amd64.pyd. Returns "" for a file that every Python version would try to import.
std::string abi_of_module(std::string_view suffix) {
  if (!take_prefix(suffix, ".cpython-") && !take_prefix(suffix, ".cp")) return {};
  if (suffix.empty() || !is_digit(suffix[0])) return {};
  return fmt::format("cp{}", suffix.substr(0, suffix.find_first_of("-.")));
}

// Maps each module to the ABIs of its files. This uses only file names, so it works for every platform.
std::map<std::string, std::set<std::string>> modules_by_name(const zip::Zip& zip) {
  std::map<std::string, std::set<std::string>> modules;
  for (const auto& member : zip.members) {
    const auto& name = member.name;
    if (!name.ends_with(".so") && !name.ends_with(".pyd")) continue;
    const size_t dot = name.find('.', name.rfind('/') + 1);
    modules[name.substr(0, dot)].insert(abi_of_module(std::string_view(name).substr(dot)));
  }
  std::erase_if(modules, [](const auto& module) { return module.second.contains(""); });
  return modules;
}

bool is_cpython_release(std::string_view tag) {
  return take_prefix(tag, "cp") && take_digits(tag).size() > 1;
}

// Turns "cp313t" into "cp313".
std::string without_abi_flags(std::string_view tag) {
  return std::string(tag.substr(0, tag.find_first_not_of("0123456789", 2)));
}

// Returns the ABIs that the file name promises. The list is empty if the name allows any later Python.
Strings promised_abis(const Name& name) {
  Strings abis;
  std::ranges::copy_if(name.abis, std::back_inserter(abis), is_cpython_release);
  if (name.abis == Strings{"none"})
    std::ranges::copy_if(name.pythons, std::back_inserter(abis), is_cpython_release);
  return abis;
}

void check_modules(const AuditInput& input, const std::string& tag, RuleResults& results) {
  const auto promised = promised_abis(input.name);
  const bool flags_count = input.name.abis != Strings{"none"};
  const bool open_ended = promised.empty() && (!flags_count || input.name.abis.front().starts_with("abi3"));
  std::map<Strings, Strings> mismatched;  // Maps ABIs to the wrong modules built for them.
  Strings leftovers;
  for (const auto& [module, abis] : modules_by_name(input.package.zip)) {
    const auto is_built = [&](const std::string& wanted) {
      // Before Python 3.8, file names on Windows did not include the ABI flag "m".
      return std::ranges::any_of(abis, [&](const auto& abi) {
        return abi == wanted || abi + "m" == wanted || (!flags_count && without_abi_flags(abi) == wanted);
      });
    };
    // A wheel may support several Python versions by including one file for each.
    if (open_ended ? abis.size() == 1 : !std::ranges::all_of(promised, is_built)) {
      mismatched[{abis.begin(), abis.end()}].push_back(module);
    } else if (!promised.empty() && abis.size() > promised.size()) {
      leftovers.push_back(module);
    }
  }
  for (const auto& [abis, modules] : mismatched) {
    results.error(
        fail("the tag is {}, but only {} can import {}", tag, some_of(abis), some_of(modules))
            .help("build with the Python that the tag names, or set the tag with `wheelmill wheel retag "
                  "--python-tag {} --abi-tag {}`",
                  without_abi_flags(abis.front()), abis.front()));
  }
  if (!leftovers.empty()) {
    results.warning(
        fail("the tag is {}, but the wheel also contains {} for another Python", tag, some_of(leftovers))
            .help("remove the build directory between builds"));
  }
}

void check_python_libraries(const AuditInput& input, const std::string& tag, RuleResults& results) {
  const auto promised = promised_abis(input.name);
  const bool stable = input.name.abis.front().starts_with("abi3");
  for (const auto& binary : input.contents.binaries) {
    if (!binary.is_module) continue;
    for (std::string_view library : binary.needed) {
      if (stable && library_stem(library) == "libtorch_python") {
        results.warning(fail("the tag is {}, but {} links {}, which works with only one Python version", tag,
                             binary.path, library)
                            .help("pass py_limited_api=True to the extension, and do not use pybind11"));
      }
      const auto series = take_prefix(library, "libpython") ? parse_series(library) : std::nullopt;
      if (!series || !series->second) continue;
      const auto linked = fmt::format("cp{}{}", series->first, *series->second);
      if (stable ||
          std::ranges::any_of(promised, [&](const auto& abi) { return without_abi_flags(abi) != linked; })) {
        results.error(fail("the tag is {}, but {} links libpython{}", tag, binary.path, library)
                          .help("an extension module does not need to link libpython"));
      }
    }
  }
}

}  // namespace

void check_python_tag(const AuditInput& input, RuleResults& results) {
  const auto& name = input.name;
  const auto tag = join(name.pythons, ".") + "-" + join(name.abis, ".");
  for (const auto& abi : name.abis) {
    if (!is_cpython_release(abi) || std::ranges::count(name.pythons, without_abi_flags(abi)) > 0) continue;
    return results.error(fail("no Python accepts the tag {}", tag)
                             .help("the ABI {} goes with the Python tag {}", abi, without_abi_flags(abi)));
  }
  check_modules(input, tag, results);
  check_python_libraries(input, tag, results);
}

}  // namespace wheelmill::wheel
