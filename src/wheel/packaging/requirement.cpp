#include "wheel/packaging/requirement.hpp"

#include <algorithm>
#include <set>

#include "wheel/packaging/metadata.hpp"
#include "wheel/packaging/name.hpp"
#include "wheel/packaging/version.hpp"

namespace wheelmill::wheel {
namespace {

// Greater than any part of a real version.
constexpr int64_t huge_version_part = 9999;

// Returns a sample of the allowed series. It has exactly one element only if no other series is allowed. The
// answer can change only at a bound, so it is enough to test the bounds and their neighbours.
std::set<Series> sample_allowed_series(std::string_view specifiers) {
  std::vector<Version> samples{{.release = {0, 0}}, {.release = {huge_version_part, 0}}};
  for (auto text : split(specifiers, ',')) {
    text = trim(text.substr(std::min(text.find_first_not_of(" \t<>=!~"), text.size())));
    if (text.ends_with(".*")) text.remove_suffix(2);
    const auto bound = parse_version(text);
    if (!bound) continue;
    auto parts = bound->release;
    parts.resize(3);
    if (std::ranges::max(parts) >= huge_version_part) continue;
    samples.push_back(*bound);
    samples.push_back({.release = {parts[0], parts[1], parts[2] + 1}});
    samples.push_back({.release = {parts[0], parts[1] + 1}});
    samples.push_back({.release = {parts[0], parts[1] + 2}});
    if (parts[2] > 0) samples.push_back({.release = {parts[0], parts[1], parts[2] - 1}});
    if (parts[1] > 0) samples.push_back({.release = {parts[0], parts[1] - 1, huge_version_part}});
  }
  std::set<Series> allowed;
  for (auto& sample : samples) {
    if (!satisfies(sample, specifiers).value_or(false)) continue;
    sample.release.resize(2);
    allowed.insert({static_cast<int>(sample.release[0]), static_cast<int>(sample.release[1])});
  }
  return allowed;
}

}  // namespace

Requirement parse_requirement(std::string_view text) {
  const size_t end = std::min(text.find(';'), text.size());
  const auto plain = trim(text.substr(0, end));
  const size_t signs = std::min(plain.find_first_of("<>=!~@"), plain.size());
  return {.project = normal_project(plain.substr(0, plain.find_first_of(" \t[(<>=!~@"))),
          .specifiers = plain.contains('@') ? "" : replace_all(plain.substr(signs), ")", ""),
          .marker = std::string(trim(text.substr(std::min(end + 1, text.size())))),
          .is_url = plain.contains('@')};
}

std::vector<Requirement> torch_requirements(std::string_view metadata) {
  std::vector<Requirement> found;
  for (const auto& text : header_values(metadata, "Requires-Dist")) {
    auto requirement = parse_requirement(text);
    if (requirement.project == "torch" && !requirement.marker.contains("extra"))
      found.push_back(std::move(requirement));
  }
  return found;
}

std::string unconditional_specifiers(const std::vector<Requirement>& requirements) {
  Strings all;
  for (const auto& requirement : requirements) {
    if (requirement.marker.empty() && !requirement.specifiers.empty()) all.push_back(requirement.specifiers);
  }
  return join(all, ",");
}

bool allows_series(std::string_view specifiers, const Series& series) {
  return !sample_allowed_series(fmt::format("{},=={}.*", specifiers, to_text(series))).empty();
}

std::optional<Series> pinned_series(std::string_view specifiers) {
  const auto allowed = sample_allowed_series(specifiers);
  return allowed.size() == 1 ? std::optional(*allowed.begin()) : std::nullopt;
}

}  // namespace wheelmill::wheel
