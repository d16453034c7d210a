// Native code in a wheel, in terms that belong to no one file format.
//
// A format is one file with one function, and a line in the list in binary.cpp.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "wheel/binary/gpu.hpp"
#include "wheel/packaging/label.hpp"
#include "zip/reader.hpp"

namespace wheelmill::wheel {

// Such as GLIBC_2.28 from libc.so.6.
struct VersionNeed {
  std::string library;
  std::string version;
};

// A symbol without which the binary does not load.
struct Import {
  std::string name;
  bool versioned = false;  // So the linker saw the library that has it.
};

struct Binary {
  std::string path;
  std::string format;                   // "elf", "pe", "mach-o" or "fatbin".
  std::string machine;                  // As platform tags spell it; empty for a file of GPU code alone.
  std::map<std::string, Series> macos;  // For each machine of a Mach-O file, the oldest macOS that loads it.
  std::string soname;
  Strings needed;
  Strings search_paths;
  std::vector<VersionNeed> versions;
  std::vector<Import> imports;
  std::vector<size_t> exports;  // Hashes, since torch's names would take tens of megabytes.
  bool is_module = false;       // Python can import it.
  std::optional<bool> cxx11_abi;
  GpuCode gpu;
  std::string problem;  // Why not all of it could be read.
};

struct BinaryFormat {
  std::string_view magic;
  // Fills in the binary. False for a file that nothing loads, such as an object file.
  Result<bool> (*read)(zip::Reader& reader, Binary& binary);
};

Result<bool> read_elf(zip::Reader& reader, Binary& binary);
Result<bool> read_mach_o(zip::Reader& reader, Binary& binary);
Result<bool> read_pe(zip::Reader& reader, Binary& binary);

// Nothing for a file that is no native code. Looking for GPU code means reading all of it.
Result<std::optional<Binary>> read_binary(zip::Reader& reader, const std::string& path, bool with_gpu_code);

// Takes the symbols from a format's reader, and draws the conclusions.
class SymbolCollector {
 public:
  explicit SymbolCollector(Binary& binary) : binary_(binary) {}
  void add_import(std::string_view name, bool versioned);
  void add_export(std::string_view name);
  void finish();

 private:
  struct Evidence {
    size_t cxx11 = 0;
    size_t old = 0;
    void add(std::string_view symbol);
  };

  Binary& binary_;
  Evidence torch_;
  Evidence imports_;
};

size_t symbol_hash(std::string_view name);
// "libcudart" for libcudart.so.12, and for a bundled copy such as libcudart-9335f6a2.so.12.
std::string library_stem(std::string_view name);
bool is_torch_library(std::string_view name);
bool links_torch(const Binary& binary);
// The GPU runtime that it links, or else the toolkit that wrote its PTX.
Compute compute_of(const Binary& binary);

}  // namespace wheelmill::wheel
