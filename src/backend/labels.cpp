#include "backend/labels.hpp"

#include <algorithm>
#include <array>

#include "agent/outer/gpus.hpp"

namespace wheelmill::backend {
namespace {

constexpr std::array<std::pair<std::string_view, int>, 6> glibc_minors{{{"ubuntu-18.04", 27},
                                                                        {"ubuntu-20.04", 31},
                                                                        {"ubuntu-22.04", 35},
                                                                        {"ubuntu-24.04", 39},
                                                                        {"ubuntu-latest", 39},
                                                                        {"ubuntu-slim", 39}}};

constexpr std::array<std::string_view, 5> gpu_words{"gpu", "gpus", "cuda", "nvidia", "rocm"};
constexpr std::array<std::string_view, 29> gpu_models{
    "p100",  "v100",  "t4",    "a10",   "a10g",   "a30",   "a40",    "a100",  "a800", "a6000",
    "l4",    "l40",   "l40s",  "h20",   "h100",   "h200",  "h800",   "gh200", "b200", "b300",
    "gb200", "mi100", "mi210", "mi250", "mi250x", "mi300", "mi300x", "mi325", "mi355"};

std::optional<std::string> gpu_difference(const std::string& label, const agent::JobPlace& place) {
  const auto asked = gpu_asked_by({label});
  if (!asked ||
      std::ranges::any_of(place.gpus, [&](const auto& name) { return agent::is_model(name, asked->model); }))
    return std::nullopt;
  return fmt::format("jobs for {} ran with {}", label, agent::describe_gpus(place.gpus));
}

}  // namespace

std::optional<agent::GpuRequest> gpu_asked_by(const Strings& labels) {
  std::optional<agent::GpuRequest> wish;
  for (const auto& word : agent::words_of_name(join(labels, " "))) {
    const bool is_model =
        std::ranges::count(gpu_models, word) > 0 || (word.starts_with("gfx") && word.size() > 3);
    if (is_model) return agent::GpuRequest{.count = 1, .model = word, .required = false};
    if (std::ranges::count(gpu_words, word) > 0) wish = {.count = 1, .required = false};
  }
  return wish;
}

agent::GpuRequest gpus_for(const Offer& offer, const Strings& labels) {
  // Ignore the labels on Slurm. A cluster has its own model names, and gives only the GPUs that srun
  // requests.
  if (offer.backend == Backend::slurm) return offer.gpus.value_or(agent::GpuRequest{});
  const auto asked = gpu_asked_by(labels).value_or(agent::GpuRequest{});
  auto wish = offer.gpus.value_or(asked);
  if (wish.model.empty() && wish.arch.empty()) wish.model = asked.model;
  return wish;
}

Strings differences(const Strings& labels, const agent::JobPlace& place) {
  const auto minor = parse_integer(split(place.glibc, '.').back()).value_or(0);
  Strings notes;
  for (const auto& label : labels) {
    const auto lower = to_lower(label);
    if ((means_windows(label) && !place.is_windows()) ||
        (lower.starts_with("macos") && place.os != "macOS") ||
        (lower.starts_with("ubuntu-") && (place.os != "Linux" || !means_this_machine(lower, place.arch)))) {
      notes.push_back(fmt::format("jobs for {} ran on {} ({})", label, place.os, place.arch));
    }
    if (auto note = gpu_difference(label, place)) notes.push_back(*std::move(note));
    for (const auto& [start, promised] : glibc_minors) {
      // Skip a `container` job, because it uses its image's glibc on GitHub too.
      if (!lower.starts_with(start) || minor <= promised || place.isolation == agent::Isolation::container)
        continue;
      notes.push_back(fmt::format(
          "{} glibc {} is newer than the 2.{} of {}: binaries built here may not load on systems with the "
          "older glibc",
          place.container.empty() ? "this machine's" : "the image's", place.glibc, promised, label));
    }
  }
  return notes;
}

}  // namespace wheelmill::backend
