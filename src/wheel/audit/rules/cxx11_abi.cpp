// Checks that the C++ ABI of the wheel's symbols matches the local version label and the given torch.
#include <algorithm>

#include "wheel/audit/rules/rules.hpp"
#include "wheel/packaging/scanning.hpp"

namespace wheelmill::wheel {
namespace {

// Returns the binaries that use the other ABI. If no binary links torch, one binary with the expected ABI is
// enough, because a bundled library may use std::string only internally.
Strings with_other_abi(const Contents& contents, bool cxx11_abi, bool only_torch) {
  only_torch = only_torch || std::ranges::any_of(contents.binaries, links_torch);
  Strings paths;
  for (const auto& binary : contents.binaries) {
    if (!binary.cxx11_abi || (only_torch && !links_torch(binary))) continue;
    if (*binary.cxx11_abi != cxx11_abi) {
      paths.push_back(binary.path);
    } else if (!only_torch) {
      return {};
    }
  }
  return paths;
}

}  // namespace

void check_cxx11_abi(const AuditInput& input, RuleResults& results) {
  const auto compare = [&](std::string_view claim, bool cxx11_abi, bool only_torch) {
    const auto paths = with_other_abi(input.contents, cxx11_abi, only_torch);
    if (paths.empty()) return;
    results.error(
        fail("{} the {}, but the symbols of {} have the {}", claim, abi_name(cxx11_abi), some_of(paths),
             abi_name(!cxx11_abi))
            .help("an extension takes _GLIBCXX_USE_CXX11_ABI from the torch that builds it, and loads "
                  "only with a torch that has the same setting"));
  };
  if (input.label.cxx11_abi) compare("the local version label says", *input.label.cxx11_abi, false);
  if (input.torch != nullptr && input.torch->cxx11_abi) {
    compare(fmt::format("torch {} has", input.torch->version), *input.torch->cxx11_abi, true);
  }
}

}  // namespace wheelmill::wheel
