// Parses Python, torch, CUDA and ROCm versions. Workflows write the same version in many forms, such as
// "12.4", "124" and "cu124", so rules compare the parsed values and not the text.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "wheel/audit/facts.hpp"

namespace wheelmill::check {

using wheel::MinorVersion;

// These characters enclose a derived version in a text. A derived version is one that a script has
// reformatted, for example from 12.4.1 to 124.
inline constexpr char derived_start = '\x04';
inline constexpr char derived_end = '\x05';

enum class Platform { cuda, rocm };

// The CUDA or ROCm version that a torch build or a wheel is made for.
struct GpuBuild {
  Platform platform = Platform::cuda;
  MinorVersion version;
  bool has_minor = true;    // False for "cu12".
  bool is_derived = false;  // A script reformatted the version, so the value is a guess.

  bool operator==(const GpuBuild&) const = default;
  std::string text() const;  // For example "CUDA 12.4".
};

// Parses "117", "11.7" or "11.7.1" at the start of the text.
std::optional<GpuBuild> cuda_version_at(std::string_view text);
// Parses "cu117", "cuda11.7" or "rocm6.1" at the start of the text.
std::optional<GpuBuild> gpu_build_at(std::string_view text);

// The whole text must be a version such as "3.12", "3.12.1", "3.13t", "312", "py312" or "cp312-cp312".
std::optional<MinorVersion> python_version(std::string_view text);
// The whole text must be a version such as "2.4", "2.4.1" or "2.4.*". Returns nullopt for a nightly version.
std::optional<MinorVersion> torch_version(std::string_view text);

bool is_digit(char character);
std::string_view digits_at(std::string_view text);

}  // namespace wheelmill::check
