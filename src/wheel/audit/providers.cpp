#include "wheel/audit/providers.hpp"

#include <algorithm>
#include <array>

#include "base/files.hpp"
#include "wheel/binary/gpu_libraries.hpp"
#include "wheel/packaging/platform.hpp"
#include "wheel/packaging/requirement.hpp"
#include "wheel/packaging/scanning.hpp"

namespace wheelmill::wheel {

std::string to_text(Provider provider) {
  static constexpr std::array names{"", "system", "torch", "gpu", "requirement"};
  return names.at(static_cast<size_t>(provider));
}

Providers::Providers(const Name& name, const Package& package, const Contents& contents, const Torch* torch)
    : name_(name), torch_(torch), uses_torch_(std::ranges::any_of(contents.binaries, links_torch)) {
  for (const auto& text : header_values(package.metadata, "Requires-Dist")) {
    auto project = parse_requirement(text).project;
    if (project == "torch") {
      uses_torch_ = true;
    } else if (project != normal_project(name.project)) {
      requirements_.push_back(std::move(project));
    }
  }
}

Provider Providers::of(std::string_view library) const {
  const auto system_has_it = [&](const std::string& platform) {
    const auto tag = parse_linux_tag(platform);
    return tag && is_system_library(*tag, library);
  };
  if (std::ranges::any_of(name_.platforms, system_has_it)) return Provider::system;
  if (is_of_torch(library)) return Provider::torch;
  if (has_bundled_name(library)) return Provider::none;
  if (is_gpu_library(library)) return Provider::gpu_toolkit;
  return is_of_requirement(library) ? Provider::requirement : Provider::none;
}

bool Providers::is_of_torch(std::string_view library) const {
  if (is_torch_library(library)) return !has_bundled_name(library);
  if (!uses_torch_) return false;
  const auto has_that_name = [&](const Binary& binary) { return file_name(binary.path) == library; };
  if (torch_ != nullptr && std::ranges::any_of(torch_->libraries, has_that_name)) return true;
  static constexpr std::array others{"libgomp", "libshm", "libcaffe2_nvrtc", "libtorch_global_deps",
                                     "libtorch_nvshmem"};
  return std::ranges::count(others, library_stem(library)) > 0 && !has_bundled_name(library);
}

// For example, libtvm_ffi.so comes from apache-tvm-ffi, libmkl_rt.so.2 from mkl, and libarrow.so from
// pyarrow.
bool Providers::is_of_requirement(std::string_view library) const {
  const auto stem = library_stem(library);
  std::string_view words = stem;
  take_prefix(words, "lib");
  const auto wanted = normal_project(words) + "-";
  return std::ranges::any_of(requirements_, [&](const std::string& project) {
    const auto padded = "-" + project + "-";
    return padded.contains("-" + wanted) || padded.contains("-lib" + wanted) ||
           padded.contains("-py" + wanted) || wanted.starts_with(project + "-");
  });
}

bool has_bundled_name(std::string_view library) {
  constexpr size_t hash_length = 8;
  const auto dotted = replace_all(library, "-", ".");
  return std::ranges::any_of(split(dotted, '.'), [](std::string_view part) {
    return part.size() == hash_length && part.find_first_not_of("0123456789abcdef") == std::string_view::npos;
  });
}

}  // namespace wheelmill::wheel
