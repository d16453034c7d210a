#include "check/cells/versions.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "check/types/known.hpp"

namespace wheelmill::check {
namespace {

int small_number(std::string_view digits) {
  return static_cast<int>(parse_integer(digits.substr(0, 4)).value_or(0));
}

}  // namespace

bool is_digit(char character) { return character >= '0' && character <= '9'; }

std::string_view digits_at(std::string_view text) {
  return text.substr(0, std::ranges::find_if_not(text, is_digit) - text.begin());
}

std::string GpuBuild::text() const {
  return fmt::format("{} {}", platform == Platform::cuda ? "CUDA" : "ROCm",
                     has_minor ? version.text() : std::to_string(version.first));
}

std::optional<GpuBuild> cuda_version_at(std::string_view text) {
  GpuBuild build{.is_derived = text.starts_with(derived_start)};
  if (build.is_derived) text.remove_prefix(1);
  const auto digits = digits_at(text);
  const auto rest = text.substr(digits.size());
  if (const auto dotted = wheel::parse_minor_version(text)) {
    build.version = *dotted;
  } else if (rest.starts_with(unknown_part) || rest.starts_with('$')) {
    return std::nullopt;
  } else if (digits.size() == 3) {
    build.version = {small_number(digits.substr(0, 2)), small_number(digits.substr(2))};
  } else {
    build.version.first = small_number(digits);
    build.has_minor = false;
  }
  return build.version.first >= 9 && build.version.first < 30 ? std::optional(build) : std::nullopt;
}

std::optional<GpuBuild> gpu_build_at(std::string_view text) {
  if (text.starts_with("cu")) return cuda_version_at(text.substr(text.starts_with("cuda") ? 4 : 2));
  if (!text.starts_with("rocm")) return std::nullopt;
  const bool is_derived = text.substr(4).starts_with(derived_start);
  const auto version = wheel::parse_minor_version(text.substr(is_derived ? 5 : 4));
  return version ? std::optional(GpuBuild{Platform::rocm, *version, true, is_derived}) : std::nullopt;
}

std::optional<MinorVersion> python_version(std::string_view text) {
  text = trim(text);
  if (text.starts_with("cp") || text.starts_with("py")) text = text.substr(2, text.find('-') - 2);
  if (text.ends_with('t')) text.remove_suffix(1);
  if (!text.starts_with('3') || text.find_first_not_of("0123456789.x") != std::string_view::npos) return {};
  auto version = wheel::parse_minor_version(text);
  if (digits_at(text) == text && (text.size() == 2 || text.size() == 3))
    version = {3, small_number(text.substr(1))};
  // 3.1 comes from an unquoted 3.10, which the float-version rule reports.
  return version == MinorVersion{3, 1} ? std::nullopt : version;
}

std::optional<MinorVersion> torch_version(std::string_view text) {
  if (text.find_first_not_of("0123456789.*") != std::string_view::npos) return std::nullopt;
  return wheel::parse_minor_version(text);
}

}  // namespace wheelmill::check
