// Describes a native binary in a wheel. The description is the same for ELF, PE and Mach-O files, so that the
// audit's rules need not parse any file format.
//
// To add a format, write its `read_` function in a new file, and add it to the list in binary.cpp.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "wheel/binary/gpu.hpp"
#include "wheel/packaging/label.hpp"
#include "zip/reader.hpp"

namespace wheelmill::wheel {

// A symbol version that a binary needs, such as GLIBC_2.28 from libc.so.6.
struct VersionNeed {
  std::string library;
  std::string version;
};

// An undefined symbol that must be resolved for the binary to load.
struct Import {
  std::string name;
  bool versioned = false;  // If true, the linker saw the library that defines the symbol.
};

// The reasons why glibc's dlopen refuses an ELF file.
enum class ElfFault {
  bad_header,
  cut_short,
  misaligned,
  no_dynamic_section,
  program,
  no_dlopen,
  executable_stack,
  small_pages,  // The file loads only on systems with the smallest page size.
};

struct Binary {
  std::string path;
  std::string format;  // "elf", "pe", "mach-o" or "fatbin".
  // The CPU architecture, spelled as in platform tags. Empty for a file that has only GPU code.
  std::string machine;
  // The minimum macOS version for each architecture in a Mach-O file.
  std::map<std::string, Series> macos;
  std::string soname;
  Strings needed;
  Strings search_paths;
  bool has_runpath = false;  // The search paths are a RUNPATH, not an RPATH.
  std::set<ElfFault> elf_faults;
  std::vector<VersionNeed> versions;
  std::vector<Import> imports;
  // Hashes of the names, because torch's names would take tens of megabytes.
  std::vector<size_t> exports;
  bool is_module = false;  // True for a Python extension module.
  std::optional<bool> cxx11_abi;
  GpuCode gpu;
  std::string problem;  // Set if part of the file could not be read, and says why.
};

struct BinaryFormat {
  std::string_view magic;
  // Fills in `binary`. Returns false for a file that cannot be loaded, such as an object file.
  Result<bool> (*read)(zip::Reader& reader, Binary& binary);
};

Result<bool> read_elf(zip::Reader& reader, Binary& binary);
Result<bool> read_mach_o(zip::Reader& reader, Binary& binary);
Result<bool> read_pe(zip::Reader& reader, Binary& binary);

// Returns nullopt for a file that is not native code. With `with_gpu_code`, the whole file is read.
Result<std::optional<Binary>> read_binary(zip::Reader& reader, const std::string& path, bool with_gpu_code);

// Receives the symbols from a format's reader. From them it determines the binary's C++ ABI, and whether the
// binary is a Python module.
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
// Returns "libcudart" for libcudart.so.12, and also for a bundled copy such as libcudart-9335f6a2.so.12.
std::string library_stem(std::string_view name);
bool is_torch_library(std::string_view name);
bool links_torch(const Binary& binary);
// Returns the toolkit of the GPU runtime that the binary links. Without one, infers the toolkit from the
// other GPU libraries, and then from the GPU code.
Compute compute_of(const Binary& binary);

}  // namespace wheelmill::wheel
