#include "wheel/audit/torch.hpp"

#include <fcntl.h>

#include "base/files.hpp"
#include "wheel/packaging/package.hpp"
#include "wheel/packaging/scanning.hpp"

namespace wheelmill::wheel {
namespace {

// Selects the shared libraries in torch/lib. ROCm builds also keep thousands of kernel files there.
bool is_library_name(std::string_view name) {
  return !name.contains('/') && (name.ends_with(".so") || name.contains(".so."));
}

// Returns the string that torch/version.py assigns to a variable, as in `cuda: Optional[str] = '12.8'`.
std::string assigned_text(std::string_view source, std::string_view variable) {
  for (const auto line : split_lines(source)) {
    if (line.substr(0, line.find_first_of(" :=")) != variable) continue;
    const size_t start = line.find_first_of("'\"");
    if (start == std::string_view::npos) return {};
    return std::string(line.substr(start + 1, line.find_first_of("'\"", start + 1) - start - 1));
  }
  return {};
}

Torch describe_torch(std::string_view version_py, std::vector<Binary> libraries) {
  Torch torch{.version = harmless(assigned_text(version_py, "__version__")),
              .libraries = std::move(libraries)};
  torch.compute = parse_label(torch.version).compute;
  if (const auto cuda = parse_series(assigned_text(version_py, "cuda"))) {
    torch.compute = {Runtime::cuda, cuda};
  } else if (torch.compute.runtime == Runtime::unknown && !version_py.empty()) {
    const auto hip = parse_series(assigned_text(version_py, "hip"));
    torch.compute = {hip ? Runtime::rocm : Runtime::cpu, hip};
  }
  for (const auto& library : torch.libraries) {
    if (file_name(library.path) == "libc10.so") torch.cxx11_abi = library.cxx11_abi;
  }
  return torch;
}

Result<Torch> read_torch_wheel(const std::string& path) {
  const auto package = TRY(open_package(path));
  const auto wanted = [](const zip::Member& member) {
    std::string_view name = member.name;
    return take_prefix(name, "torch/lib/") && is_library_name(name);
  };
  auto contents = TRY(scan(package, {.wanted = wanted, .gpu_code = false}));
  const auto* version = zip::find_member(package.zip, "torch/version.py");
  return describe_torch(version == nullptr ? "" : TRY(zip::read_member(package.zip, *version, 1'000'000)),
                        std::move(contents.binaries));
}

std::optional<std::string> find_torch_directory(const std::string& path) {
  Strings places{path, join_path(path, "torch"), parent_path(normal_path(path))};
  for (const auto& name : list_directory(join_path(path, "lib")).value_or(Strings())) {
    places.push_back(fmt::format("{}/lib/{}/site-packages/torch", path, name));
  }
  for (const auto& place : places) {
    if (is_file(join_path(place, "lib/libc10.so"))) return place;
  }
  return std::nullopt;
}

Result<Torch> read_torch_directory(const std::string& path) {
  const auto directory = find_torch_directory(path);
  if (!directory) return Torch{};
  std::vector<Binary> libraries;
  for (const auto& name : TRY(list_directory(*directory + "/lib"))) {
    const auto library = fmt::format("{}/lib/{}", *directory, name);
    const auto info = file_info(library);
    if (!is_library_name(name) || !info || info->kind != FileKind::file) continue;
    const auto file = TRY(open_file(library, O_RDONLY));
    zip::Reader reader(file.get(), {0, info->size, info->size});
    if (auto binary = TRY(read_binary(reader, library, false))) libraries.push_back(*std::move(binary));
  }
  return describe_torch(read_file(*directory + "/version.py").value_or(""), std::move(libraries));
}

}  // namespace

Result<Torch> read_torch(const std::string& path) {
  auto torch = TRY(is_directory(path) ? read_torch_directory(path) : read_torch_wheel(path));
  if (torch.libraries.empty()) {
    return fail("{} does not contain torch for Linux", path)
        .help(
            "give a wheel of torch, or a directory that contains torch/lib/libc10.so, or a virtual "
            "environment");
  }
  for (const auto& library : torch.libraries) {
    if (library.problem.empty() || !is_torch_library(library.path)) continue;
    return fail("cannot read {} of {}: {}", harmless(file_name(library.path)), path, library.problem);
  }
  return torch;
}

}  // namespace wheelmill::wheel
