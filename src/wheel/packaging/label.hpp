// Parses a local version label (the part after "+") to learn which GPU runtime, torch version and C++ ABI a
// wheel was built for. There is no standard for this, so the parser accepts the spellings that projects use:
// cu122torch2.4cxx11abiFALSE, cu12torch2.9, pt29cu128, torch250cu124, rocm6.2, cpu.
#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

namespace wheelmill::wheel {

// A release series: the first one or two numbers of a version, such as CUDA 12, torch 2.9 or glibc 2.28.
struct Series {
  int first = 0;
  std::optional<int> second;

  auto operator<=>(const Series&) const = default;
};

// Parses the leading numbers of a text such as "2.9.1+cu128", "12" or "6.2.41133-dd7f9576".
std::optional<Series> parse_series(std::string_view text);
std::string to_text(const Series& series);
// Compares only the numbers that both series have, so 12 matches 12.8.
bool same_series(const Series& a, const Series& b);

enum class Runtime { unknown, cpu, cuda, rocm, xpu };

// A kind of accelerator, and the version of its toolkit.
struct Compute {
  Runtime runtime = Runtime::unknown;
  std::optional<Series> version;

  auto operator<=>(const Compute&) const = default;
};

// Returns text such as "CUDA 12.8", "ROCm 6" or "the CPU".
std::string to_text(const Compute& compute);
// Returns a name in the style of PyTorch's package indexes: "cu128", "cu12", "rocm6.2" or "cpu". Returns ""
// for an unknown runtime.
std::string to_slug(const Compute& compute);

struct Label {
  Compute compute;
  std::optional<Series> torch;
  bool later_torch_too = false;  // True for a label such as "torch2.9andhigher".
  std::optional<bool> cxx11_abi;

  bool operator==(const Label&) const = default;
};

// Takes a complete version. Unknown words in its local version label are ignored.
Label parse_label(std::string_view version);
// Returns text such as "CUDA 12.2, torch 2.4, old C++ ABI", or "" if nothing was recognised.
std::string to_text(const Label& label);
bool admits_torch(const Label& label, const Series& torch);

// Returns "C++11 ABI" or "old C++ ABI".
std::string_view abi_name(bool cxx11_abi);

}  // namespace wheelmill::wheel
