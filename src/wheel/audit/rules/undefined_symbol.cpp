// Checks that the wheel would load with the given torch. Python resolves every symbol at import time, so one
// missing symbol causes an ImportError.
#include <algorithm>

#include "base/files.hpp"
#include "wheel/audit/rules/rules.hpp"
#include "wheel/binary/symbols.hpp"
#include "wheel/packaging/scanning.hpp"

namespace wheelmill::wheel {
namespace {

// True for system and GPU vendor libraries. They export only C symbols or versioned symbols.
bool has_no_unversioned_cxx_symbols(std::string_view library) {
  static constexpr std::array stems{"libc",      "libm",        "libdl",       "librt",       "libpthread",
                                    "libutil",   "libstdc++",   "libgcc_s",    "libgomp",     "libz",
                                    "ld",        "libamdhip64", "libnccl",     "libpython3",  "libcuda",
                                    "libcudart", "libcublas",   "libcublasLt", "libcusparse", "libcurand",
                                    "libcufft",  "libcusolver", "libnvrtc"};
  return std::ranges::find(stems, library_stem(library)) != stems.end();
}

// The libraries and symbols that the wheel and torch provide together.
class LibraryScope {
 public:
  LibraryScope(const Contents& contents, const Torch& torch) {
    for (const auto* binaries : {&contents.binaries, &torch.libraries}) {
      for (const auto& binary : *binaries) {
        names_.insert({file_name(binary.path), binary.soname});
        exports_.insert(exports_.end(), binary.exports.begin(), binary.exports.end());
      }
    }
    std::ranges::sort(exports_);
  }

  bool has_library(const std::string& name) const { return names_.contains(name); }
  bool has_symbol(std::string_view name) const {
    return std::ranges::binary_search(exports_, symbol_hash(name));
  }

 private:
  std::set<std::string> names_;
  std::vector<size_t> exports_;
};

void check_imports(const Binary& binary, const LibraryScope& scope, const Torch& torch,
                   RuleResults& results) {
  Strings absent;
  // If the binary needs a library that is not available here, that library may define any symbol except
  // torch's. Then only torch's symbols can be reported as missing.
  bool all_seen = true;
  for (const auto& library : binary.needed) {
    if (scope.has_library(library)) continue;
    if (is_torch_library(library)) absent.push_back(library);
    all_seen = all_seen && has_no_unversioned_cxx_symbols(library);
  }
  if (!absent.empty()) {
    return results.error(
        fail("{} needs {}, which torch {} does not have", binary.path, some_of(absent), torch.version)
            .help(
                "the wheel was built against a different torch version, or a torch for another kind of GPU"));
  }

  Strings missing;
  bool of_torch = false;
  for (const auto& [name, versioned] : binary.imports) {
    if (versioned || scope.has_symbol(name)) continue;
    const bool torch_symbol = is_torch_symbol(name);
    if (!torch_symbol && !(all_seen && is_own_cxx_symbol(name))) continue;
    of_torch = of_torch || torch_symbol;
    missing.push_back(missing.size() < 3 ? demangled(name) : name);
  }
  if (missing.empty()) return;
  results.error(
      fail("{} needs {} that neither torch {} nor the wheel defines: {}", binary.path,
           count_of(missing.size(), "symbol"), torch.version, some_of(missing, 2))
          .help("{}", of_torch ? "the wheel was built against a different torch; rebuild it against this one"
                               : "a source file, or an instance of a template, is missing from the build"));
}

}  // namespace

void check_symbols(const AuditInput& input, RuleResults& results) {
  if (input.torch == nullptr) return;
  const auto& torch = *input.torch;
  const LibraryScope scope(input.contents, torch);
  const auto& machine = torch.libraries.front().machine;
  for (const auto& binary : input.contents.binaries) {
    if (binary.format != "elf") continue;
    const auto of_torch = [](const Import& symbol) { return is_torch_symbol(symbol.name); };
    if (!links_torch(binary) && std::ranges::none_of(binary.imports, of_torch)) continue;
    if (binary.machine != machine) {
      return results.error(
          fail("{} is for {}, but torch {} is for {}", binary.path, binary.machine, torch.version, machine));
    }
    check_imports(binary, scope, torch, results);
  }
  const auto series = parse_series(torch.version);
  if (results.findings.empty() && series && !admits_torch(input.label, *series)) {
    results.warning(
        fail("the local version label says torch {}; torch {} has every symbol that the wheel needs, but "
             "types may differ",
             to_text(*input.label.torch), torch.version));
  }
}

}  // namespace wheelmill::wheel
