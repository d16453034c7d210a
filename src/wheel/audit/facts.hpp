// Which builds each PyTorch release has, and what each CUDA toolkit can target. The tables are in facts/.
// What they do not list is unknown, which is not wrong.
#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace wheelmill::wheel {

// The first two numbers of a version, which are all that the tables tell apart.
struct MinorVersion {
  int first = 0;
  int second = 0;

  auto operator<=>(const MinorVersion&) const = default;
  std::string text() const;
};

// From the start of "2.4", "12.4.1" or "3.13t". Nothing without two numbers.
std::optional<MinorVersion> parse_minor_version(std::string_view text);

struct TorchFacts {
  MinorVersion torch;
  std::optional<MinorVersion> oldest_python;
  std::optional<MinorVersion> newest_python;
  std::vector<MinorVersion> cuda;                  // Empty when unknown.
  std::vector<MinorVersion> rocm;                  // Likewise.
  std::optional<MinorVersion> pypi_cuda;           // That of the one build that PyPI has.
  std::optional<MinorVersion> newest_pypi_python;  // Where PyPI stops short of `newest_python`.
};

struct CudaFacts {
  MinorVersion cuda;
  std::optional<int> oldest_sm;  // 75 for sm_75.
  std::optional<int> newest_sm;
};

struct Facts {
  std::vector<TorchFacts> torch;
  std::vector<CudaFacts> cuda;

  // Null when it is not listed.
  const TorchFacts* of_torch(MinorVersion version) const;
  const CudaFacts* of_cuda(MinorVersion version) const;
};

// The tables that were built in. They are parsed on first use.
const Facts& shipped_facts();

// The shipped facts, with each of torch.csv and cuda.csv that `directory` has in place of ours.
Result<Facts> load_facts(const std::string& directory);

// Columns are found by the names in the first line. An error has its line.
Result<std::vector<TorchFacts>> parse_torch_facts(std::string_view csv);
Result<std::vector<CudaFacts>> parse_cuda_facts(std::string_view csv);

}  // namespace wheelmill::wheel
