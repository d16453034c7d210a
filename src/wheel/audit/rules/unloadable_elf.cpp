// Checks that glibc's dlopen accepts the wheel's libraries. A platform tag names the oldest glibc, and so
// promises that the wheel also loads with every newer one.
#include <algorithm>
#include <set>

#include "wheel/audit/rules/rules.hpp"
#include "wheel/packaging/platform.hpp"
#include "wheel/packaging/scanning.hpp"

namespace wheelmill::wheel {
namespace {

struct ElfFaultText {
  std::string_view reason;
  std::string_view help;
};

ElfFaultText text_of(ElfFault fault) {
  constexpr std::string_view damaged =
      "a tool such as strip or patchelf may have damaged the file; rebuild it";
  switch (fault) {
    case ElfFault::bad_header: return {"the ELF header is not one for Linux", damaged};
    case ElfFault::cut_short: return {"a segment lies beyond the end of the file", damaged};
    case ElfFault::misaligned:
      return {"a segment is not aligned to a page", "do not run strip on a file that patchelf has changed"};
    case ElfFault::no_dynamic_section:
      return {"there is no dynamic section", "pack the library instead of its debug information"};
    case ElfFault::program: return {"it is linked as a program", "link with -shared"};
    case ElfFault::no_dlopen: return {"it forbids dlopen", "link without `-z nodlopen`"};
    case ElfFault::executable_stack:
      return {"it asks for an executable stack, which glibc 2.41 and later refuse",
              "link with -Wl,-z,noexecstack, or run `patchelf --clear-execstack`; the usual cause is an "
              "assembly file without a .note.GNU-stack section"};
    case ElfFault::small_pages:
      return {"it is aligned for pages of 4 kB, and some Arm and POWER systems have pages of 64 kB",
              "link with -Wl,-z,max-page-size=65536"};
  }
  return {};
}

}  // namespace

void check_elf_files(const AuditInput& input, RuleResults& results) {
  const bool musl = is_only_for_musl(input.name.platforms);
  std::map<ElfFault, std::set<std::string>> paths;
  std::set<ElfFault> in_imports;
  bool some_load = false;
  for (const auto& load : input.loads) {
    if (load.kind == Load::Kind::program) continue;
    bool loads = true;
    for (const auto* binary : load.binaries) {
      for (const auto fault : binary->elf_faults) {
        if (musl && fault == ElfFault::executable_stack) continue;  // musl ignores the request.
        paths[fault].insert(binary->path);
        if (load.kind == Load::Kind::imported) in_imports.insert(fault);
        loads = loads && fault == ElfFault::small_pages;
      }
    }
    some_load = some_load || loads;
  }
  for (const auto& [fault, files] : paths) {
    // A library that no module needs may be one of several optional back ends.
    const bool breaks_wheel = fault != ElfFault::small_pages && (in_imports.contains(fault) || !some_load);
    const auto [reason, help] = text_of(fault);
    results.add(
        breaks_wheel ? Severity::error : Severity::warning,
        fail("{} cannot be loaded: {}", some_of({files.begin(), files.end()}), reason).help("{}", help));
  }
}

}  // namespace wheelmill::wheel
