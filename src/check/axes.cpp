#include "check/axes.hpp"

#include <algorithm>

namespace wheelmill::check {
namespace {

// "python" for "Python-Version", "pyver" or "config.python_version"; "torch" for "torch.version".
std::string stem_of_key(std::string_view key) {
  const auto parts = split(key, '.');
  for (size_t i = parts.size(); i-- > 0;) {
    auto stem = to_lower(parts[i]);
    std::erase_if(stem, [](char character) { return character == '-' || character == '_'; });
    for (const std::string_view ending : {"versions", "version", "ver", "short", "tag"}) {
      if (stem.ends_with(ending)) stem.resize(stem.size() - ending.size());
    }
    if (!stem.empty()) return stem;
  }
  return {};
}

struct AxisFinder {
  const AxisNames& names;
  Axes axes;

  void add(const std::string& key, const expr::Value& value) {
    for (const auto& [name, member] : value.object())
      add(key.empty() ? name : fmt::format("{}.{}", key, name), member);
    if (!value.is(expr::Kind::string) && !value.is(expr::Kind::number)) return;
    const auto text = expr::to_text(value);
    const auto stem = stem_of_key(key);
    // The user's names replace the usual ones.
    const auto is = [&](const Strings& given, std::string_view usual) {
      if (given.empty()) return is_any_of(stem, usual);
      return std::ranges::any_of(given,
                                 [&](const std::string& name) { return equal_ignoring_case(name, key); });
    };
    if (is(names.python, "python py cpython")) set(axes.python, key, python_version(text));
    if (is(names.torch, "torch pytorch")) set(axes.torch, key, torch_version(text.substr(0, text.find('+'))));
    if (is(names.arch,
           "arch archs sm cudaarch cudaarchs cudaarchlist gpuarch torchcudaarchlist computecapability")) {
      set(axes.arch, key, std::optional(text));
    }
    if (axes.gpu) return;
    const bool is_cuda = is(names.cuda, "cuda cu cudatoolkit torchcuda desiredcuda");
    const bool is_rocm = is(names.rocm, "rocm hip");
    auto build =
        is_cuda || is_rocm || (names.cuda.empty() && names.rocm.empty()) ? gpu_build_at(text) : std::nullopt;
    const bool is_index = build ? !text.starts_with("cuda") : is_cuda && !text.contains('.');
    if (!build && is_cuda) build = cuda_version_at(text);
    if (!build && is_rocm) build = gpu_build_at("rocm" + text);
    set(axes.gpu, key, build);
    axes.gpu_names_an_index = is_index && build && build->has_minor;
  }

  template <class T>
  static void set(std::optional<AxisValue<T>>& axis, const std::string& key, std::optional<T> value) {
    if (!axis && value) axis = {key, std::move(*value)};
  }
};

}  // namespace

Axes axes_of(const Cell& cell, const AxisNames& names) {
  AxisFinder finder{names};
  if (cell.matrix) finder.add("", *cell.matrix);
  return finder.axes;
}

Span span_of_axis(const workflow::Job& job, const std::string& key) {
  const auto name = key.substr(0, key.find('.'));
  const auto& matrix = job.strategy["matrix"];
  if (matrix[name]) return matrix[name].key_span;
  for (const auto& entry : matrix["include"].items) {
    if (entry[name]) return entry[name].key_span;
  }
  return matrix.key_span;
}

}  // namespace wheelmill::check
