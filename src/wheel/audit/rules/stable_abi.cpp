// Checks that a wheel tagged abi3 uses only the stable ABI of the oldest Python that its tag names. Any other
// symbol may be missing from one of the Pythons that install the wheel.
#include <algorithm>
#include <set>

#include "wheel/audit/facts.hpp"
#include "wheel/audit/providers.hpp"
#include "wheel/audit/rules/rules.hpp"
#include "wheel/packaging/scanning.hpp"

namespace wheelmill::wheel {
namespace {

// Each line has a Python version, and then symbols that joined the stable ABI in that version.
constexpr std::string_view stable_abi_table =
#include "facts/stable_abi.txt.inc"
    ;

struct StableAbi {
  std::map<std::string_view, MinorVersion> since;
  MinorVersion newest;
};

StableAbi parse_stable_abi() {
  StableAbi abi;
  for (const auto line : split_lines(stable_abi_table)) {
    const auto version = parse_minor_version(line);
    if (!version) continue;
    abi.newest = std::max(abi.newest, *version);
    for (const auto symbol : split_words(line.substr(line.find(' ')))) abi.since[symbol] = *version;
  }
  return abi;
}

std::optional<MinorVersion> oldest_tagged_python(const Name& name) {
  std::optional<MinorVersion> oldest;
  for (std::string_view tag : name.pythons) {
    if (!take_prefix(tag, "cp3") || tag.empty()) continue;
    const MinorVersion version{3, small_number(take_digits(tag))};
    oldest = std::min(oldest.value_or(version), version);
  }
  return oldest;
}

// Other libraries have names such as PySide_Init, so a name is Python's only if the wheel does not define it.
std::set<std::string> python_imports(const Binary& binary, const Contents& contents) {
  std::set<std::string> names;
  for (const auto& symbol : binary.imports) {
    if (symbol.versioned) continue;  // Python's symbols have no versions.
    if (symbol.name.starts_with("Py") || symbol.name.starts_with("_Py")) names.insert(symbol.name);
  }
  if (names.empty()) return names;
  std::map<size_t, std::string> by_hash;
  for (const auto& name : names) by_hash[symbol_hash(name)] = name;
  for (const auto* library : with_dependencies({&binary}, contents)) {
    for (const size_t hash : library->exports) {
      if (const auto found = by_hash.find(hash); found != by_hash.end()) names.erase(found->second);
    }
  }
  return names;
}

// A required package's library cannot be read here, and may define names that look like Python's.
bool links_requirement(const Binary& binary, const Providers& providers) {
  return std::ranges::any_of(
      binary.needed, [&](const auto& library) { return providers.of(library) == Provider::requirement; });
}

// The symbols of Windows modules are not read. The stable ABI is in python3.dll, and the rest in a library
// such as python312.dll.
void check_python_dll(const Binary& binary, const std::string& tag, RuleResults& results) {
  for (const auto& library : binary.needed) {
    const auto name = to_lower(library);
    if (!name.starts_with("python3") || !name.ends_with(".dll") || !is_digit(name[7])) continue;
    results.error(fail("the tag is {}, but {} links {} instead of python3.dll", tag, binary.path, library)
                      .help("define Py_LIMITED_API, or give the wheel the tag of one Python version"));
  }
}

// Symbols that break the tag's promise, and the binaries that use them.
struct AbiViolations {
  std::set<std::string> symbols;
  std::set<std::string> binaries;
  bool is_certain = false;  // An import needs a symbol that only Python can define.

  void add(const std::string& symbol, const Binary& binary, bool certain) {
    symbols.insert(symbol);
    binaries.insert(binary.path);
    is_certain = is_certain || certain;
  }

  std::string text() const {
    return fmt::format("{} {} {}", some_of({binaries.begin(), binaries.end()}),
                       binaries.size() == 1 ? "uses" : "use", some_of({symbols.begin(), symbols.end()}));
  }
};

}  // namespace

void check_stable_abi(const AuditInput& input, RuleResults& results) {
  const auto promised = oldest_tagged_python(input.name);
  if (!promised || !input.name.abis.front().starts_with("abi3")) return;
  static const auto abi = parse_stable_abi();
  const auto tag = join(input.name.pythons, ".") + "-" + join(input.name.abis, ".");
  const auto imported = loaded_binaries(input.contents);
  const Providers providers(input.name, input.package, input.contents, input.torch);

  AbiViolations unstable;
  AbiViolations too_new;
  MinorVersion needed = *promised;
  for (const auto& binary : input.contents.binaries) {
    // The rule python-tag reports a module that is named for one Python version.
    if (binary.path.contains(".cpython-3") || binary.path.contains(".cp3")) continue;
    if (binary.is_module) check_python_dll(binary, tag, results);
    const bool is_imported = std::ranges::count(imported, &binary) > 0;
    for (const auto& symbol : python_imports(binary, input.contents)) {
      const auto found = abi.since.find(symbol);
      if (found == abi.since.end()) {
        unstable.add(symbol, binary, is_imported && !links_requirement(binary, providers));
      } else if (found->second > *promised) {
        too_new.add(symbol, binary, is_imported);
        needed = std::max(needed, found->second);
      }
    }
  }
  if (!unstable.symbols.empty()) {
    // The table may lack symbols of its newest Python, which was not yet released.
    results.add(unstable.is_certain && *promised < abi.newest ? Severity::error : Severity::warning,
                fail("the tag is {}, but {} from outside the stable ABI", tag, unstable.text())
                    .help("define Py_LIMITED_API, or give the wheel the tag of one Python version"));
  }
  if (!too_new.symbols.empty()) {
    results.add(
        too_new.is_certain ? Severity::error : Severity::warning,
        fail("the tag is {}, but {} from the stable ABI of Python {}", tag, too_new.text(), needed.text())
            .help("define Py_LIMITED_API as 0x03{:02X}0000, or run `wheelmill wheel retag --python-tag "
                  "cp3{}`",
                  promised->second, needed.second));
  }
}

}  // namespace wheelmill::wheel
