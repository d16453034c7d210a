#include "wheel/binary/binary.hpp"

#include <algorithm>
#include <array>

#include "base/files.hpp"
#include "wheel/binary/gpu_libraries.hpp"
#include "wheel/binary/symbols.hpp"

namespace wheelmill::wheel {
namespace {

Result<bool> read_bare_fatbin(zip::Reader& /*reader*/, Binary& binary) {
  binary.format = "fatbin";
  return !binary.gpu.targets.empty();
}

constexpr std::array binary_formats{
    BinaryFormat{"\177ELF", read_elf},
    BinaryFormat{"MZ", read_pe},
    BinaryFormat{"\xcf\xfa\xed\xfe", read_mach_o},
    BinaryFormat{"\xce\xfa\xed\xfe", read_mach_o},
    BinaryFormat{"\xca\xfe\xba", read_mach_o},
    BinaryFormat{"\x50\xed\x55\xba", read_bare_fatbin},
    BinaryFormat{"__CLANG_OFFLOAD_BUNDLE__", read_bare_fatbin},
    BinaryFormat{"CCOB", read_bare_fatbin},
};

}  // namespace

Result<std::optional<Binary>> read_binary(zip::Reader& reader, const std::string& path, bool with_gpu_code) {
  const auto head = TRY(reader.peek(0, 32));
  const auto* format =
      std::ranges::find_if(binary_formats, [&](const auto& known) { return head.starts_with(known.magic); });
  if (format == binary_formats.end()) return std::nullopt;

  Binary binary{.path = path};
  if (with_gpu_code) {
    binary.gpu = TRY(find_gpu_code(reader));
    TRY(reader.finish());
  }
  const auto loadable = format->read(reader, binary);
  if (!loadable) binary.problem = loadable.error().message;
  if (!loadable.value_or(true)) return std::nullopt;
  return binary;
}

void SymbolCollector::Evidence::add(std::string_view symbol) {
  if (const auto abi = cxx11_abi_of(symbol)) ++(*abi ? cxx11 : old);
}

void SymbolCollector::add_import(std::string_view name, bool versioned) {
  binary_.imports.push_back({std::string(name), versioned});
  (is_torch_symbol(name) ? torch_ : imports_).add(name);
}

void SymbolCollector::add_export(std::string_view name) {
  binary_.exports.push_back(symbol_hash(name));
  if (name.starts_with("PyInit_") || name.starts_with("PyModExport_")) binary_.is_module = true;
  if (name.starts_with("_ZN3c10")) torch_.add(name);
}

void SymbolCollector::finish() {
  // Prefer the symbols shared with torch, because a statically linked library may use the other ABI.
  const auto& [cxx11, old] = torch_.cxx11 + torch_.old > 0 ? torch_ : imports_;
  if ((cxx11 > 0) != (old > 0)) binary_.cxx11_abi = cxx11 > 0;
}

size_t symbol_hash(std::string_view name) { return std::hash<std::string_view>()(name); }

std::string library_stem(std::string_view name) {
  const auto file = file_name(name);
  return file.substr(0, file.find_first_of(".-"));
}

bool is_torch_library(std::string_view name) {
  static constexpr std::array stems{"libc10",          "libc10_cuda",      "libc10_hip",
                                    "libc10_xpu",      "libtorch",         "libtorch_cpu",
                                    "libtorch_cuda",   "libtorch_hip",     "libtorch_xpu",
                                    "libtorch_python", "libtorch_cuda_cu", "libtorch_cuda_cpp"};
  return std::ranges::find(stems, library_stem(name)) != stems.end();
}

bool links_torch(const Binary& binary) { return std::ranges::any_of(binary.needed, is_torch_library); }

Compute compute_of(const Binary& binary) {
  Compute linked;
  for (const auto& library : binary.needed) {
    const auto toolkits = toolkits_of(library);
    if (!toolkits) continue;
    const bool is_runtime = to_lower(library).contains("cudart") || library.contains("amdhip64");
    if (toolkits->is_exact() && (is_runtime || !linked.version)) {
      linked = {toolkits->runtime, Series{toolkits->oldest}};
    } else if (linked.runtime == Runtime::unknown) {
      linked.runtime = toolkits->runtime;
    }
  }
  const auto& [targets, ptx_version] = binary.gpu;
  if (linked.version || targets.empty()) return linked;
  if (targets.begin()->kind == GpuTarget::Kind::amd) return {Runtime::rocm};
  // nvcc always writes its newest PTX version: 7.x in CUDA 11, 8.x in CUDA 12 and 9.x in CUDA 13.
  if (ptx_version >= 7 && ptx_version <= 9) return {Runtime::cuda, Series{ptx_version + 4}};
  return {Runtime::cuda};
}

}  // namespace wheelmill::wheel
