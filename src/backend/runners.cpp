#include "backend/runners.hpp"

#include <array>

namespace wheelmill::backend {
namespace {

constexpr std::array<std::pair<std::string_view, int>, 6> glibc_minors{{{"ubuntu-18.04", 27},
                                                                        {"ubuntu-20.04", 31},
                                                                        {"ubuntu-22.04", 35},
                                                                        {"ubuntu-24.04", 39},
                                                                        {"ubuntu-latest", 39},
                                                                        {"ubuntu-slim", 39}}};

bool means_this_machine(const std::string& label, const std::string& arch) {
  if (label.starts_with("ubuntu-")) return arch == (label.contains("-arm") ? "ARM64" : "X64");
  return label == "self-hosted" || label == "linux" || label == to_lower(arch);
}

}  // namespace

std::string_view name_of(Backend backend) { return backend == Backend::sandbox ? "sandbox" : "host"; }

Result<Backend> parse_backend(std::string_view name) {
  if (name == "sandbox") return Backend::sandbox;
  if (name == "host") return Backend::host;
  return fail("there is no back end \"{}\"", name).help(R"(the back ends are "sandbox" and "host")");
}

Result<Backend> choose_backend(const Runners& runners, const Strings& labels) {
  if (labels.empty()) return fail("`runs-on` names no label");
  std::optional<Backend> chosen;
  for (const auto& label : labels) {
    const auto mapped = runners.mapped.find(to_lower(label));
    if (mapped == runners.mapped.end()) {
      if (means_this_machine(to_lower(label), runners.arch)) continue;
      return fail("no runner has the label \"{}\"; this machine is Linux on {}", label, runners.arch)
          .help("run it here all the same with --runner {}=sandbox, or leave it out with --job or --matrix",
                label);
    }
    if (chosen && chosen != mapped->second) {
      return fail("the labels {} are mapped to different back ends", join(labels, ", "));
    }
    chosen = mapped->second;
  }
  return chosen.value_or(runners.usual);
}

Strings differences(const Strings& labels, const agent::JobPlace& place) {
  const auto minor = parse_integer(split(place.glibc, '.').back()).value_or(0);
  Strings notes;
  for (const auto& label : labels) {
    const auto lower = to_lower(label);
    if (lower.starts_with("windows") || lower.starts_with("macos") ||
        (lower.starts_with("ubuntu-") && !means_this_machine(lower, place.arch))) {
      notes.push_back(fmt::format("jobs for {} ran on {} ({})", label, place.os, place.arch));
    }
    for (const auto& [start, promised] : glibc_minors) {
      if (!lower.starts_with(start) || minor <= promised) continue;
      notes.push_back(
          fmt::format("this machine's glibc {} is newer than the 2.{} of {}: what is built here may "
                      "not load on systems as old as that",
                      place.glibc, promised, label));
    }
  }
  return notes;
}

}  // namespace wheelmill::backend
