// What the local part of a version says a wheel was built for. No standard covers it, so this reads the
// spellings in use: cu122torch2.4cxx11abiFALSE, cu12torch2.9, pt29cu128, torch250cu124, rocm6.2, cpu.
#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

namespace wheelmill::wheel {

// The front of a version, such as CUDA 12, torch 2.9 or glibc 2.28.
struct Series {
  int first = 0;
  std::optional<int> second;

  auto operator<=>(const Series&) const = default;
};

// The leading numbers of "2.9.1+cu128", "12" or "6.2.41133-dd7f9576".
std::optional<Series> parse_series(std::string_view text);
std::string to_text(const Series& series);
// Whether they agree as far as both go.
bool same_series(const Series& a, const Series& b);

enum class Runtime { unknown, cpu, cuda, rocm, xpu };

// A kind of accelerator, and the version of its toolkit.
struct Compute {
  Runtime runtime = Runtime::unknown;
  std::optional<Series> version;

  auto operator<=>(const Compute&) const = default;
};

// "CUDA 12.8", "ROCm 6", "the CPU".
std::string to_text(const Compute& compute);
// As PyTorch's own indexes are called: "cu128", "cu12", "rocm6.2", "cpu". Empty for an unknown one.
std::string to_slug(const Compute& compute);

struct Label {
  Compute compute;
  std::optional<Series> torch;
  bool later_torch_too = false;  // "torch2.9andhigher".
  std::optional<bool> cxx11_abi;

  bool operator==(const Label&) const = default;
};

// Takes a whole version. Words that it does not know say nothing.
Label parse_label(std::string_view version);
// "CUDA 12.2, torch 2.4, old C++ ABI"; empty when it says nothing.
std::string to_text(const Label& label);
bool admits_torch(const Label& label, const Series& torch);

// "C++11 ABI" or "old C++ ABI".
std::string_view abi_name(bool cxx11_abi);

}  // namespace wheelmill::wheel
