#include "backend/runners.hpp"

#include <algorithm>

namespace wheelmill::backend {
namespace {

// Runners that offer the same are as one.
bool has_label(const Runners& runners, const Runner& runner, const std::string& label) {
  const auto [first, last] = runners.mapped.equal_range(to_lower(label));
  return std::any_of(first, last, [&](const auto& item) { return item.second.offer == runner.offer; });
}

}  // namespace

std::string_view name_of(Backend backend) {
  return backend == Backend::sandbox ? "sandbox" : backend == Backend::host ? "host" : "slurm";
}

Result<Backend> parse_backend(std::string_view name) {
  for (const auto backend : {Backend::sandbox, Backend::host, Backend::slurm}) {
    if (name == name_of(backend)) return backend;
  }
  return fail("there is no back end \"{}\"", name).help(R"(the back ends are "sandbox", "host" and "slurm")");
}

bool means_this_machine(const std::string& label, const std::string& arch) {
  const auto lower = to_lower(label);
  if (lower.starts_with("ubuntu-")) return arch == (lower.contains("-arm") ? "ARM64" : "X64");
  return lower == "self-hosted" || lower == "linux" || lower == to_lower(arch);
}

Result<Runner> choose_runner(const Runners& runners, const Strings& labels) {
  if (labels.empty()) return fail("`runs-on` names no label");
  std::vector<const Runner*> candidates;
  for (const auto& label : labels) {
    const auto [first, last] = runners.mapped.equal_range(to_lower(label));
    for (auto item = first; item != last; ++item) candidates.push_back(&item->second);
    if (first != last || means_this_machine(label, runners.arch)) continue;
    return fail("no runner has the label \"{}\"; this machine is Linux on {}", label, runners.arch)
        .help("run it here all the same with --runner {}=sandbox, or leave it out with --job or --matrix",
              label);
  }
  if (candidates.empty()) return Runner{.offer = {runners.usual}};

  std::erase_if(candidates, [&](const Runner* runner) {
    return std::ranges::any_of(labels, [&](const auto& label) {
      return !has_label(runners, *runner, label) && !means_this_machine(label, runners.arch);
    });
  });
  if (candidates.empty()) {
    return fail("the labels {} belong to different runners", join(labels, ", "))
        .help("list them all in one runner's `labels`");
  }
  return **std::ranges::max_element(candidates, {}, [&](const Runner* runner) {
    return std::ranges::count_if(labels,
                                 [&](const auto& label) { return has_label(runners, *runner, label); });
  });
}

}  // namespace wheelmill::backend
