#include "check/cells/axes.hpp"

#include <algorithm>

#include "json/json.hpp"

namespace wheelmill::check {
namespace {

// Normalises a key. "Python-Version" and "config.python_version" become "python", "pyver" becomes "py", and
// "torch.version" becomes "torch".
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

constexpr std::string_view usual_python_stems = "python py cpython";

// If the user configured names (`given`), the usual names are not used.
bool is_axis(const std::string& key, std::string_view stem, const Strings& given, std::string_view usual) {
  if (given.empty()) return is_any_of(stem, usual);
  return std::ranges::any_of(given, [&](const std::string& name) { return equal_ignoring_case(name, key); });
}

// Besides the Python axis, another key may hold the same version in another form, such as "cp312-cp312".
bool names_python(const std::string& key, std::string_view text, const AxisNames& names) {
  return is_axis(key, stem_of_key(key), names.python, usual_python_stems) ||
         ((text.starts_with("cp3") || text.starts_with("py3")) && python_version(text));
}

// Copies every value except Python versions into `rest`. Returns true if it found a Python version.
bool add_all_but_python(const std::string& key, const json::Value& value, const AxisNames& names,
                        json::Object& rest) {
  bool has_python = value.is_primitive() && names_python(key, value.string(), names);
  if (!has_python && !value.is(json::Kind::object)) rest.set(key, value);
  const std::map<std::string, json::Value> sorted(value.object().begin(), value.object().end());
  for (const auto& [name, member] : sorted)
    has_python |=
        add_all_but_python(key.empty() ? name : fmt::format("{}.{}", key, name), member, names, rest);
  return has_python;
}

struct AxisFinder {
  const AxisNames& names;
  Axes axes;

  void add(const std::string& key, const json::Value& value) {
    for (const auto& [name, member] : value.object())
      add(key.empty() ? name : fmt::format("{}.{}", key, name), member);
    if (!value.is(json::Kind::string) && !value.is(json::Kind::number)) return;
    const auto text = json::to_text(value);
    const auto stem = stem_of_key(key);
    const auto is = [&](const Strings& given, std::string_view usual) {
      return is_axis(key, stem, given, usual);
    };
    if (is(names.python, usual_python_stems)) set(axes.python, key, python_version(text));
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

std::optional<std::string> matrix_without_python(const json::Value& matrix, const AxisNames& names) {
  json::Object rest;
  if (!add_all_but_python("", matrix, names, rest)) return std::nullopt;
  return json::to_json(std::move(rest));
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
