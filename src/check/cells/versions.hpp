// Reads versions of Python, CUDA and ROCm in the forms that workflows write them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "wheel/audit/facts.hpp"

namespace wheelmill::check {

using wheel::MinorVersion;

// In a text, these enclose a version that a script has reshaped in some way, as from 12.4.1 to 124.
inline constexpr char derived_start = '\x04';
inline constexpr char derived_end = '\x05';

enum class Platform { cuda, rocm };

// A variant of torch or of a wheel.
struct GpuBuild {
  Platform platform = Platform::cuda;
  MinorVersion version;
  bool has_minor = true;    // "cu12" has none.
  bool is_derived = false;  // A script reshaped it, so it is only likely.

  bool operator==(const GpuBuild&) const = default;
  std::string text() const;  // "CUDA 12.4".
};

// At the start of a text: "117", "11.7" or "11.7.1".
std::optional<GpuBuild> cuda_version_at(std::string_view text);
// At the start of a text: "cu117", "cuda11.7" or "rocm6.1".
std::optional<GpuBuild> gpu_build_at(std::string_view text);

// The whole of "3.12", "3.12.1", "3.13t", "312", "py312" or "cp312-cp312".
std::optional<MinorVersion> python_version(std::string_view text);
// The whole of "2.4", "2.4.1" or "2.4.*". Nothing for a nightly.
std::optional<MinorVersion> torch_version(std::string_view text);

bool is_digit(char character);
std::string_view digits_at(std::string_view text);

}  // namespace wheelmill::check
