#include "wheel/packaging/pick.hpp"

#include <algorithm>
#include <tuple>

#include "base/files.hpp"
#include "wheel/audit/audit.hpp"
#include "wheel/packaging/package.hpp"
#include "wheel/packaging/requirement.hpp"
#include "wheel/packaging/scanning.hpp"

namespace wheelmill::wheel {
namespace {

// Scores a local version label; a higher score is a closer match. The error says why the label does not fit.
Result<int> fit_of_label(const Label& label, const std::optional<Torch>& torch) {
  if (!torch) {
    if (label.torch) return fail("for torch {}, and no torch is installed", to_text(*label.torch));
    return label.compute.runtime == Runtime::unknown ? 2 : label.compute.runtime == Runtime::cpu ? 1 : 0;
  }
  const auto series = parse_series(torch->version);
  if (series && !admits_torch(label, *series)) return fail("for torch {}", to_text(*label.torch));
  if (label.cxx11_abi && torch->cxx11_abi && label.cxx11_abi != torch->cxx11_abi) {
    return fail("for the {}", abi_name(*label.cxx11_abi));
  }
  const int base = label.torch ? 1000 : 0;
  const auto& [runtime, version] = label.compute;
  const auto& installed = torch->compute;
  if (runtime == Runtime::unknown || installed.runtime == Runtime::unknown) return base + 1;
  // A CPU build loads with any torch, but is the last choice for a GPU build of torch.
  if (runtime == Runtime::cpu) return installed.runtime == Runtime::cpu ? base + 2 : 0;
  if (runtime != installed.runtime ||
      (version && installed.version && version->first != installed.version->first)) {
    return fail("for {}", to_text(label.compute));
  }
  if (!version || !version->second || !installed.version) return base + 300;
  // Within a major version, prefer the same minor version, then a label without a minor version, then older
  // minor versions, and last those newer than the installed runtime.
  const int ahead = *version->second - installed.version->second.value_or(0);
  return base + (ahead == 0 ? 400 : ahead < 0 ? 300 + ahead : 150 - ahead);
}

// A requirement with an environment marker is ignored, because it may not apply.
Result<> check_requirements(const std::string& metadata, const Environment& environment) {
  const auto python = header_value(metadata, "Requires-Python");
  if (!satisfies(environment.python, python).value_or(true))
    return fail("requires Python {}", harmless(python));
  const auto torch = parse_version(environment.torch ? environment.torch->version : "");
  const auto specifiers = unconditional_specifiers(torch_requirements(metadata));
  if (torch && !satisfies(*torch, specifiers).value_or(true))
    return fail("requires torch{}", harmless(specifiers));
  return {};
}

Result<> check_contents(const std::string& path, const Environment& environment,
                        const Strings& architectures) {
  TRY(check_requirements(TRY(open_package(path)).metadata, environment));
  const auto findings = TRY(audit(path, {.architectures = architectures,
                                         .glibc = environment.glibc ? to_text(*environment.glibc) : "",
                                         .torch = environment.torch ? &*environment.torch : nullptr,
                                         .only_loading = true}));
  if (has_errors(findings)) return fail("{}", findings.front().message);
  return {};
}

}  // namespace

Result<Choice> pick(const Strings& paths, const Environment& environment, const Strings& architectures) {
  TRY(parse_gpu_targets(architectures));
  // Like pip, choose a pre-release only if nothing else fits.
  using Rank = std::tuple<bool, Version, int, int, int, std::string>;
  std::vector<std::pair<Rank, std::string>> candidates;
  std::vector<Rejection> by_label;
  std::vector<Rejection> by_tags;
  for (const auto& path : paths) {
    const auto name = TRY(parse_name(file_name(path)));
    const auto tags = fit_of_tags(name, environment);
    const auto label = fit_of_label(parse_label(name.version), environment.torch);
    if (!tags) {
      by_tags.push_back({path, tags.error().message});
    } else if (!label) {
      by_label.push_back({path, label.error().message});
    } else {
      auto version = TRY(parse_version(name.version));
      version.local.clear();
      std::string_view build = name.build;
      const int build_number = small_number(take_digits(build));
      candidates.emplace_back(
          Rank(!version.pre && !version.dev, version, *label, *tags, build_number, file_name(path)), path);
    }
  }
  std::ranges::sort(candidates, std::greater());

  Choice choice;
  for (const auto& [rank, path] : candidates) {
    const auto valid = check_contents(path, environment, architectures);
    if (valid) {
      choice.path = path;
      break;
    }
    choice.rejected.push_back({path, valid.error().message});
  }
  choice.rejected.insert(choice.rejected.end(), by_label.begin(), by_label.end());
  choice.rejected.insert(choice.rejected.end(), by_tags.begin(), by_tags.end());
  return choice;
}

}  // namespace wheelmill::wheel
