#include "wheel/binary/gpu_libraries.hpp"

#include <algorithm>
#include <array>

#include "base/files.hpp"
#include "wheel/packaging/scanning.hpp"

namespace wheelmill::wheel {
namespace {

// These have the major version of their toolkit.
constexpr std::array numbered_as_cuda{
    "cudart", "cublas", "cublaslt", "nvblas", "nvrtc", "nvjitlink", "nvfatbin", "nvjpeg", "cupti",  "nppc",
    "nppial", "nppicc", "nppidei",  "nppif",  "nppig", "nppim",     "nppist",   "nppisu", "nppitc", "npps"};
// These have versions of their own.
constexpr std::array other_cuda_prefixes{"cufft", "cusolver", "cusparse", "curand",   "cufile",    "cudnn",
                                         "nccl",  "nvshmem",  "nvvm",     "cutensor", "nvtoolsext"};
constexpr std::array rocm_prefixes{"amdhip64",  "hipblas",   "hipfft",   "hiprand", "hiprtc",    "hipsolver",
                                   "hipsparse", "rocblas",   "rocfft",   "rocrand", "rocsolver", "rocsparse",
                                   "roctx",     "roctracer", "rocm_smi", "miopen",  "rccl",      "amd_comgr"};

struct OwnVersion {
  std::string_view library;
  int version;
  int oldest_cuda;
  int newest_cuda;
};

constexpr std::array own_versions{
    OwnVersion{"cufft", 10, 10, 11},    OwnVersion{"cufft", 11, 12, 12},
    OwnVersion{"cufft", 12, 13, 13},    OwnVersion{"cusolver", 10, 10, 11},
    OwnVersion{"cusolver", 11, 11, 12}, OwnVersion{"cusolver", 12, 13, 13},
    OwnVersion{"cusparse", 10, 10, 10}, OwnVersion{"cusparse", 11, 11, 11},
    OwnVersion{"cusparse", 12, 12, 13},
};
constexpr int newest_known_cuda = 13;

struct LibraryName {
  std::string base;  // In lower case, such as "cublaslt".
  int version = 0;
};

LibraryName parse_library_name(std::string_view library) {
  const auto file = to_lower(file_name(library));
  std::string_view rest = file;
  if (file.ends_with(".dll")) {
    // The names are like cublas64_12.dll, cudart64_110.dll and nvJitLink_120_0.dll. CUPTI's has a year.
    const auto parts = split(rest, '_');
    rest = parts.size() > 1 ? parts[1] : "";
    const auto digits = take_digits(rest);
    auto base = parts[0];
    if (base.ends_with("64") && base != "amdhip64") base.remove_suffix(2);
    return {std::string(base), digits.size() > 3 ? 0 : small_number(digits.substr(0, 2))};
  }
  if (!take_prefix(rest, "lib")) return {};
  LibraryName name{std::string(rest.substr(0, rest.find_first_of(".-")))};
  if (const size_t at = rest.find(".so."); at != std::string_view::npos) {
    rest.remove_prefix(at + 4);
    name.version = small_number(take_digits(rest));
  }
  return name;
}

}  // namespace

std::optional<Toolkits> toolkits_of(std::string_view library) {
  const auto name = parse_library_name(library);
  const auto starts_name = [&](std::string_view prefix) { return name.base.starts_with(prefix); };
  if (std::ranges::count(numbered_as_cuda, name.base) > 0)
    return Toolkits{Runtime::cuda, name.version, name.version};
  if (name.base == "amdhip64") return Toolkits{Runtime::rocm, name.version, name.version};
  const auto family = name.base == "cufftw" ? "cufft" : name.base == "cusolvermg" ? "cusolver" : name.base;
  for (const auto& known : own_versions) {
    if (known.library == family && known.version == name.version)
      return Toolkits{Runtime::cuda, known.oldest_cuda, known.newest_cuda,
                      known.newest_cuda == newest_known_cuda};
  }
  if (std::ranges::any_of(other_cuda_prefixes, starts_name)) return Toolkits{Runtime::cuda};
  if (std::ranges::any_of(rocm_prefixes, starts_name)) return Toolkits{Runtime::rocm};
  return std::nullopt;
}

bool fits(const Toolkits& toolkits, const Compute& claimed) {
  if (claimed.runtime != toolkits.runtime) return false;
  if (!claimed.version || toolkits.oldest == 0) return true;
  const int major = claimed.version->first;
  // The version of libamdhip64 is known to equal the ROCm version only for ROCm 5 to 7.
  if (claimed.runtime == Runtime::rocm && (major < 5 || major > 7)) return true;
  return major >= toolkits.oldest && (major <= toolkits.newest || toolkits.may_last);
}

std::string to_text(const Toolkits& toolkits) {
  if (toolkits.oldest == 0) return to_text(Compute{toolkits.runtime});
  const auto text = to_text(Compute{toolkits.runtime, Series{toolkits.oldest}});
  return toolkits.is_exact() ? text : fmt::format("{} or {}", text, toolkits.newest);
}

bool is_gpu_library(std::string_view library) {
  static constexpr std::array of_drivers{"cuda", "nvidia", "nvcuvid", "nvoptix", "hsa"};
  return toolkits_of(library) || std::ranges::count(of_drivers, parse_library_name(library).base) > 0;
}

}  // namespace wheelmill::wheel
