// Tables of the builds that each PyTorch release has, and of the GPUs that each CUDA toolkit can target. They
// are CSV files in facts/, so that users can replace them when a new release appears. A version that the
// tables do not list is unknown, and must not be treated as wrong.
#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace wheelmill::wheel {

// The first two numbers of a version. The tables do not distinguish patch releases.
struct MinorVersion {
  int first = 0;
  int second = 0;

  auto operator<=>(const MinorVersion&) const = default;
  std::string text() const;
};

// Parses the start of a text such as "2.4", "12.4.1" or "3.13t". Returns nullopt without two numbers.
std::optional<MinorVersion> parse_minor_version(std::string_view text);

struct TorchFacts {
  MinorVersion torch;
  std::optional<MinorVersion> oldest_python;
  std::optional<MinorVersion> newest_python;
  std::vector<MinorVersion> cuda;                  // Empty when unknown.
  std::vector<MinorVersion> rocm;                  // Empty when unknown.
  std::optional<MinorVersion> pypi_cuda;           // The CUDA version of the build on PyPI.
  std::optional<MinorVersion> newest_pypi_python;  // Set if PyPI has no build for `newest_python`.
};

struct CudaFacts {
  MinorVersion cuda;
  std::optional<int> oldest_sm;  // 75 for sm_75.
  std::optional<int> newest_sm;
};

struct Facts {
  std::vector<TorchFacts> torch;
  std::vector<CudaFacts> cuda;

  // These return null for a version that is not listed.
  const TorchFacts* of_torch(MinorVersion version) const;
  const CudaFacts* of_cuda(MinorVersion version) const;
};

// Returns the built-in tables. They are parsed on first use.
const Facts& shipped_facts();

// Returns the built-in tables, replaced by torch.csv and cuda.csv where `directory` has those files.
Result<Facts> load_facts(const std::string& directory);

// These find columns by the names in the first line. An error includes the line number.
Result<std::vector<TorchFacts>> parse_torch_facts(std::string_view csv);
Result<std::vector<CudaFacts>> parse_cuda_facts(std::string_view csv);

}  // namespace wheelmill::wheel
