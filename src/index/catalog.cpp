#include "index/catalog.hpp"

#include <algorithm>
#include <set>

#include "hash/sha256.hpp"
#include "wheel/packaging/package.hpp"
#include "wheel/packaging/scanning.hpp"

namespace wheelmill::index {
namespace {

Result<Entry> read_wheel_entry(const File& file) {
  const auto name = TRY(wheel::parse_name(file.name));
  const auto package = TRY(wheel::open_package(file.path));
  Entry entry{.file = file,
              .project = wheel::normal_project(name.project),
              .version = TRY(wheel::parse_version(name.version)),
              .wheel = name,
              .label = wheel::parse_label(name.version),
              .requires_python = wheel::header_value(package.metadata, "Requires-Python"),
              .metadata_sha256 = hash::Sha256().add(package.metadata).hex()};
  const auto version = wheel::parse_version(wheel::header_value(package.metadata, "Version"));
  entry.misnamed = !version || *version != entry.version ||
                   wheel::normal_project(wheel::header_value(package.metadata, "Name")) != entry.project;
  return entry;
}

// Returns nullopt if the file name is not PROJECT-VERSION.tar.gz.
std::optional<Entry> sdist_entry(const File& file) {
  const auto stem = file.name.substr(0, file.name.rfind(".tar.gz"));
  const size_t dash = stem.rfind('-');
  if (dash == std::string::npos) return std::nullopt;
  // The project and the version follow the same rules as in a wheel's name, so reuse that parser.
  const auto name = wheel::parse_name(fmt::format(
      "{}-{}-py3-none-any.whl", replace_all(stem.substr(0, dash), "-", "_"), stem.substr(dash + 1)));
  if (!name) return std::nullopt;
  return Entry{.file = file,
               .project = wheel::normal_project(name->project),
               .version = *wheel::parse_version(name->version)};
}

// Whether the label has the same ABI as PyTorch's own wheels. Those switched to the C++11 ABI in 2.6 for CUDA
// 12.6 and ROCm, and in 2.7 for all other builds.
bool is_usual_abi(const wheel::Label& label) {
  const auto torch = label.torch.value_or(wheel::Series{2, 7});
  const bool early = label.compute.runtime == wheel::Runtime::rocm
                         ? label.compute.version >= wheel::Series{6, 2}
                         : label.compute.version >= wheel::Series{12, 6};
  return label.cxx11_abi == (torch >= wheel::Series{2, 7} || (torch == wheel::Series{2, 6} && early));
}

std::string pair_index_of(wheel::Label label) {
  label.cxx11_abi.reset();
  return index_of(label);
}

void arrange(Catalog& catalog) {
  auto& whole = catalog.indexes[std::string(whole_index)];
  std::set<std::string> labelled;
  // The (sub-index, project) pairs that have a wheel with torch's usual ABI.
  std::set<std::pair<std::string, std::string>> usual;
  for (const auto& [name, entry] : catalog.files) {
    whole[entry->project].push_back(entry);
    if (index_of(entry->label) != whole_index) labelled.insert(entry->project);
    if (is_usual_abi(entry->label)) usual.emplace(pair_index_of(entry->label), entry->project);
  }
  for (const auto& [name, entry] : catalog.files) {
    const auto exact = index_of(entry->label);
    const auto pair = pair_index_of(entry->label);
    if (exact != whole_index) catalog.indexes[exact][entry->project].push_back(entry);
    // List only one ABI. Given both, pip would choose "true" because it sorts after "false".
    if (pair != exact && pair != whole_index &&
        (is_usual_abi(entry->label) || !usual.contains({pair, entry->project}))) {
      catalog.indexes[pair][entry->project].push_back(entry);
    }
  }
  // List a project without local version labels in every sub-index. It works with any torch and CUDA, and the
  // other projects may depend on it.
  for (const auto& [project, entries] : whole) {
    if (labelled.contains(project)) continue;
    for (auto& [name, projects] : catalog.indexes) projects.emplace(project, entries);
  }
}

}  // namespace

std::string index_of(const wheel::Label& label) {
  Strings parts;
  if (label.compute.runtime != wheel::Runtime::unknown) parts.push_back(to_slug(label.compute));
  if (label.torch) parts.push_back("torch" + to_text(*label.torch));
  if (label.cxx11_abi) parts.push_back(fmt::format("cxx11abi{}", *label.cxx11_abi));
  return parts.empty() ? std::string(whole_index) : join(parts, "-");
}

CatalogBuilder::Known CatalogBuilder::read(const File& file) const {
  const auto entry = [&]() -> Result<std::optional<Entry>> {
    auto found = file.name.ends_with(".whl") ? TRY(read_wheel_entry(file)) : sdist_entry(file);
    if (found) found->sha256 = file.sha256.empty() ? TRY(hash::hash_file(file.path)) : file.sha256;
    return found;
  }();
  if (!entry) warn_(fail("{}; it is left out", entry.error().message).error());
  if (!entry || !*entry) return {file};
  if ((*entry)->misnamed) {
    warn_(
        fail("pip will refuse {} from an index, because its METADATA has a different name or version",
             file.name)
            .help("`wheelmill wheel retag FILE` fixes the file; rename wheels with that command, not with mv")
            .in(file.path)
            .error());
  }
  return {file, std::make_shared<const Entry>(**entry)};
}

Result<std::shared_ptr<const Catalog>> CatalogBuilder::load() {
  auto files = TRY(list_files(sources_));
  if (catalog_ && files == listed_) return catalog_;

  Catalog catalog;
  std::map<std::string, Known> known;
  for (const auto& file : files) {
    const auto old = known_.find(file.path);
    const bool fresh = old == known_.end() || old->second.file != file;
    const auto entry = (known[file.path] = fresh ? read(file) : old->second).entry;
    if (!entry) continue;
    const auto& first = *catalog.files.emplace(file.name, entry).first->second;
    if ((fresh || !known_.contains(first.file.path)) && first.sha256 != entry->sha256) {
      warn_(
          fail("two files are called {}; {} is listed, and {} is not", file.name, first.file.path, file.path)
              .error());
    }
  }
  arrange(catalog);
  known_ = std::move(known);
  listed_ = std::move(files);
  return catalog_ = std::make_shared<const Catalog>(std::move(catalog));
}

}  // namespace wheelmill::index
