#include "wheel/audit/inspect.hpp"

#include <algorithm>
#include <set>

#include "base/files.hpp"
#include "wheel/audit/loader.hpp"
#include "wheel/audit/providers.hpp"
#include "wheel/packaging/name.hpp"
#include "wheel/packaging/package.hpp"
#include "wheel/packaging/platform.hpp"
#include "wheel/packaging/scanning.hpp"

namespace wheelmill::wheel {
namespace {

using json::array_of;
using json::Object;
using json::Value;

Value text_or_null(const std::string& text) { return text.empty() ? Value() : Value(text); }
Value series_or_null(const std::optional<Series>& series) {
  return series ? Value(to_text(*series)) : Value();
}
Value flag_or_null(std::optional<bool> flag) { return flag ? Value(*flag) : Value(); }
Value sorted_array(const std::set<std::string>& items) { return array_of({items.begin(), items.end()}); }

Value gpu_value(const GpuTargets& targets) {
  std::array<Strings, 4> names;
  for (const auto& target : targets) names.at(static_cast<size_t>(target.kind)).push_back(to_text(target));
  return Object{{"sass", array_of(names[0])},
                {"ptx", array_of(names[1])},
                {"lto", array_of(names[2])},
                {"amd", array_of(names[3])}};
}

Value label_value(const Label& label) {
  const auto version_for = [&](Runtime runtime) {
    return label.compute.runtime == runtime ? series_or_null(label.compute.version) : Value();
  };
  return Object{{"text", text_or_null(to_text(label))},
                {"cuda", version_for(Runtime::cuda)},
                {"rocm", version_for(Runtime::rocm)},
                {"torch", series_or_null(label.torch)},
                {"cxx11_abi", flag_or_null(label.cxx11_abi)}};
}

// Returns the minimum macOS version for each CPU architecture.
Value macos_value(const Binary& binary) {
  Object versions;
  for (const auto& [machine, version] : binary.macos) versions.set(machine, to_text(version));
  return versions.empty() ? Value() : Value(std::move(versions));
}

Value binary_value(const Binary& binary) {
  return Object{{"path", binary.path},
                {"format", binary.format},
                {"machine", text_or_null(binary.machine)},
                {"python_module", binary.is_module},
                {"soname", text_or_null(binary.soname)},
                {"needed", array_of(binary.needed)},
                {"rpath", array_of(binary.search_paths)},
                {"glibc", series_or_null(glibc_of(system_needs(binary)))},
                {"macos", macos_value(binary)},
                {"cxx11_abi", flag_or_null(binary.cxx11_abi)},
                {"runtime", text_or_null(to_text(compute_of(binary)))},
                {"gpu", gpu_value(binary.gpu.targets)},
                {"problem", text_or_null(binary.problem)}};
}

// Returns the C++ ABI of the binaries that link torch, or of all binaries if none links torch. Returns
// nullopt if they disagree.
std::optional<bool> common_cxx11_abi(const std::vector<Binary>& binaries) {
  const bool only_torch = std::ranges::any_of(binaries, links_torch);
  std::set<bool> abis;
  for (const auto& binary : binaries) {
    if (binary.cxx11_abi && (!only_torch || links_torch(binary))) abis.insert(*binary.cxx11_abi);
  }
  return abis.size() == 1 ? std::optional(*abis.begin()) : std::nullopt;
}

void describe_binaries(const std::vector<Binary>& binaries, Object& into) {
  std::set<std::string> machines;
  std::set<std::string> libraries;
  std::set<std::string> runtimes;
  GpuTargets targets;
  json::Array each;
  for (const auto& binary : binaries) {
    if (!binary.machine.empty()) machines.insert(binary.machine);
    libraries.insert(binary.needed.begin(), binary.needed.end());
    if (const auto compute = compute_of(binary); compute.version) runtimes.insert(to_text(compute));
    targets.insert(binary.gpu.targets.begin(), binary.gpu.targets.end());
    each.push_back(binary_value(binary));
  }
  for (const auto& binary : binaries) {
    libraries.erase(file_name(binary.path));
    libraries.erase(binary.soname);
    if (!binary.macos.empty())
      std::erase_if(libraries, [&](const auto& name) {
        return name.starts_with('@') && file_name(name) == file_name(binary.path);
      });
  }
  const auto needs = system_needs(binaries);
  StringMap versions;
  for (const auto& [family, version] : needs) versions[family] = to_text(version);
  const auto oldest = needs.contains("GLIBC") ? oldest_manylinux(needs) : std::nullopt;

  into.set("machines", sorted_array(machines));
  into.set("libraries", sorted_array(libraries));
  into.set("glibc", series_or_null(glibc_of(needs)));
  into.set("symbol_versions", json::object_of(versions));
  into.set("manylinux", oldest ? Value("manylinux_" + replace_all(to_text(*oldest), ".", "_")) : Value());
  into.set("cxx11_abi", flag_or_null(common_cxx11_abi(binaries)));
  into.set("runtimes", sorted_array(runtimes));
  into.set("gpu", gpu_value(targets));
  into.set("binaries", std::move(each));
}

// Maps each library that the dynamic loader does not find in a Linux wheel to its provider.
Value external_libraries(const Name& name, const Package& package, const Contents& contents) {
  const Providers providers(name, package, contents, nullptr);
  std::set<std::string> names;
  for (const auto& load : simulate_loads(name, package, contents)) {
    for (const auto& need : load.unresolved) names.insert(need.name);
  }
  Object libraries(json::KeyCase::exact);
  for (const auto& library : names) libraries.set(library, text_or_null(to_text(providers.of(library))));
  return libraries;
}

Strings texts_of(const Value& items) {
  Strings texts;
  for (const auto& item : items.array()) texts.push_back(item.string());
  return texts;
}

// Builds text from rows of a title and a value. Rows with an empty value are left out.
class TextTable {
 public:
  void heading(const std::string& text) { text_ += (text_.empty() ? "" : "\n") + harmless(text) + "\n"; }
  void row(std::string_view title, const std::string& text) {
    if (!text.empty()) text_ += fmt::format("  {:<16}{}\n", title, harmless(text));
  }
  void list(std::string_view title, const Value& items, std::string_view separator = " ") {
    row(title, join(texts_of(items), separator));
  }
  void abi_and_gpu(const Value& owner) {
    const auto& abi = owner["cxx11_abi"];
    if (abi.is(json::Kind::boolean))
      row("C++ ABI", abi.boolean() ? "C++11 (cxx11abiTRUE)" : "old (cxx11abiFALSE)");
    list("SASS", owner["gpu"]["sass"]);
    list("PTX", owner["gpu"]["ptx"]);
    list("LTO IR", owner["gpu"]["lto"]);
    list("AMD GPUs", owner["gpu"]["amd"]);
  }
  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

}  // namespace

Result<Value> inspect(const std::string& path) {
  const auto package = TRY(open_package(path));
  const auto contents = scan(package);
  if (!contents) return fail("{} is not a valid wheel: {}", path, contents.error().message);
  // The file can be inspected even if its name is not a valid wheel name.
  const auto name = parse_name(file_name(path));
  const auto version = header_value(package.metadata, "Version");
  uint64_t files = 0;
  uint64_t unpacked = 0;
  for (const auto& member : package.zip.members) {
    files += member.is_directory() ? 0 : 1;
    unpacked += member.size;
  }
  Object result{
      {"file", path},
      {"name", header_value(package.metadata, "Name")},
      {"version", version},
      {"tags", array_of(name ? expand_tags(*name) : Strings())},
      {"wheel_tags", array_of(header_values(package.wheel, "Tag"))},
      {"label", label_value(parse_label(name && name->version.contains('+') ? name->version : version))},
      {"requires_python", text_or_null(header_value(package.metadata, "Requires-Python"))},
      {"requires", array_of(header_values(package.metadata, "Requires-Dist"))},
      {"generator", text_or_null(header_value(package.wheel, "Generator"))},
      {"size", package.zip.size},
      {"unpacked_size", unpacked},
      {"files", files}};
  describe_binaries(contents->binaries, result);
  result.set("external_libraries", name ? external_libraries(*name, package, *contents) : Value());
  return Value(std::move(result));
}

std::string inspection_text(const Value& inspection) {
  const auto& wheel = inspection;
  const auto count = [&](std::string_view key) { return static_cast<uint64_t>(wheel[key].number()); };
  TextTable table;
  table.heading(wheel["file"].string());
  table.row("Project", wheel["name"].string() + " " + wheel["version"].string());
  table.list("Tags", wheel["tags"]);
  if (wheel["wheel_tags"] != wheel["tags"]) table.list("Tags in WHEEL", wheel["wheel_tags"]);
  table.row("Label", wheel["label"]["text"].string());
  table.row("Python", wheel["requires_python"].string());
  auto requirements = texts_of(wheel["requires"]);
  std::erase_if(requirements,
                [](const auto& one) { return one.contains("extra ==") || one.contains("extra=="); });
  table.row("Requires", some_of(requirements, 6));
  table.row("Size", fmt::format("{}; {} in {}", format_size(count("size")),
                                format_size(count("unpacked_size")), count_of(count("files"), "file")));
  table.list("Machine", wheel["machines"]);
  table.list("Needs", wheel["libraries"]);
  table.row("glibc", wheel["glibc"].string());
  table.row("libstdc++", wheel["symbol_versions"]["GLIBCXX"].string());
  table.row("Compatible with", wheel["manylinux"].string());
  table.list("GPU runtime", wheel["runtimes"], ", ");
  table.abi_and_gpu(wheel);

  // A wheel can have thousands of binaries, so the text lists only the notable ones. The JSON lists all.
  size_t left_out = 0;
  for (const auto& binary : wheel["binaries"].array()) {
    const bool notable = !binary["machine"].string().empty() && !binary["runtime"].string().empty();
    if (wheel["binaries"].array().size() > 10 && !notable && binary["problem"].string().empty()) {
      ++left_out;
      continue;
    }
    table.heading(binary["path"].string());
    table.row("Not read", binary["problem"].string());
    table.list("Needs", binary["needed"]);
    table.row("RPATH", some_of(texts_of(binary["rpath"])));
    table.row("glibc", binary["glibc"].string());
    for (const auto& [machine, version] : binary["macos"].object())
      table.row("macOS", version.string() + " on " + machine);
    table.row("GPU runtime", binary["runtime"].string());
    table.abi_and_gpu(binary);
  }
  if (left_out > 0) table.heading(fmt::format("{} more binaries are listed with --format json", left_out));
  return table.text();
}

}  // namespace wheelmill::wheel
