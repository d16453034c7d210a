#include "backend/runners.hpp"

#include <algorithm>
#include <array>

namespace wheelmill::backend {
namespace {

constexpr std::array<std::string_view, 5> backend_names{"sandbox", "host", "slurm", "ssh", "wine"};

// Runners with identical settings count as one runner.
bool has_label(const Runners& runners, const Runner& runner, const std::string& label) {
  const auto [first, last] = runners.mapped.equal_range(to_lower(label));
  return std::any_of(first, last, [&](const auto& item) { return item.second.offer == runner.offer; });
}

}  // namespace

std::string_view name_of(Backend backend) { return backend_names.at(static_cast<size_t>(backend)); }

Result<Backend> parse_backend(std::string_view name) {
  const auto* found = std::ranges::find(backend_names, name);
  if (found != backend_names.end()) return static_cast<Backend>(found - backend_names.begin());
  return fail("unknown back end \"{}\"", name)
      .help(R"(the back ends are "sandbox", "host", "slurm", "ssh" and "wine")");
}

Result<Offer> with_backend(Offer offer, std::string_view choice) {
  const size_t colon = std::min(choice.find(':'), choice.size());
  const auto where = choice.substr(std::min(colon + 1, choice.size()));
  const auto backend = TRY(parse_backend(choice.substr(0, colon)));
  if (backend != offer.backend) offer = {backend, offer.cpus, offer.memory_bytes, offer.gpus, offer.image};
  if (!where.empty() && !offer.is_remote())
    return fail("the back end {} runs on this machine, so it takes no host or partition", name_of(backend));
  if (!where.empty()) (backend == Backend::slurm ? offer.slurm.partition : offer.ssh.host) = where;
  if (backend == Backend::ssh && offer.ssh.host.empty())
    return fail("the ssh back end needs a host").help("write ssh:HOST");
  return offer;
}

bool means_windows(const std::string& label) { return to_lower(label).starts_with("windows"); }

bool means_this_machine(const std::string& label, const std::string& arch) {
  const auto lower = to_lower(label);
  if (lower.starts_with("ubuntu-")) return arch == (lower.contains("-arm") ? "ARM64" : "X64");
  return lower == "self-hosted" || lower == "linux" || lower == to_lower(arch);
}

Result<Runner> choose_runner(const Runners& runners, const Strings& labels) {
  if (labels.empty()) return fail("`runs-on` is empty: expected at least one runner label");
  std::vector<const Runner*> candidates;
  for (const auto& label : labels) {
    const auto [first, last] = runners.mapped.equal_range(to_lower(label));
    for (auto item = first; item != last; ++item) candidates.push_back(&item->second);
    if (first != last || means_this_machine(label, runners.arch)) continue;
    return fail("no runner has the label \"{}\"; this machine is Linux on {}", label, runners.arch)
        .help(
            "run the job here anyway with --runner {}=sandbox{}, or select other jobs with --job or --matrix",
            label, means_windows(label) ? " or =wine" : "");
  }
  if (candidates.empty()) return Runner{.offer = runners.usual};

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
