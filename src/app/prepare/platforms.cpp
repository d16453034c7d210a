#include "app/prepare/platforms.hpp"

#include <algorithm>

#include "base/suggestions.hpp"

namespace wheelmill::app {

Result<Platform> parse_platform(std::string_view text) {
  const auto parts = split(text, '=');
  if (parts.size() == 2) {
    Platform platform{to_lower(trim(parts[0])), std::string(trim(parts[1]))};
    const auto is_invalid = [](char c) { return c <= ' ' || c == '"' || c == '\''; };
    const bool is_image =
        !platform.image.starts_with('-') && std::ranges::none_of(platform.image, is_invalid);
    if (!platform.label.empty() && std::ranges::none_of(platform.label, is_invalid) &&
        (is_image || platform.is_host()))
      return platform;
  }
  return fail("-P takes LABEL=IMAGE or LABEL=-self-hosted, but got {}", quote(text));
}

Result<> map_platforms(const std::vector<Platform>& platforms, backend::Runners& runners) {
  std::map<std::string, Platform> last;
  for (const auto& platform : platforms) last[platform.label] = platform;
  for (const auto& [label, platform] : last) {
    const auto known = runners.mapped.find(label);
    const bool is_configured = known != runners.mapped.end();
    if (platform.image.empty() || (is_configured && platform.source != Platform::Source::flag)) continue;

    auto offer = is_configured ? known->second.offer : backend::Offer();
    offer.image = platform.is_host() ? "" : platform.image;
    if (platform.source == Platform::Source::repository) {
      if (platform.is_host() && backend::means_this_machine(label, runners.arch)) continue;
      offer.gpus = agent::GpuRequest();
    } else if (platform.is_host()) {
      offer = TRY(backend::with_backend(offer, "host"));
    }
    runners.mapped.erase(label);
    runners.mapped.emplace(label, backend::Runner{label, std::move(offer)});
  }
  return {};
}

}  // namespace wheelmill::app
