#include "wheel/packaging/retag.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <set>
#include <unordered_map>
#include <utility>

#include "base/files.hpp"
#include "hash/sha256.hpp"
#include "wheel/packaging/name.hpp"
#include "wheel/packaging/package.hpp"
#include "wheel/packaging/requirement.hpp"
#include "wheel/packaging/scanning.hpp"
#include "wheel/packaging/version.hpp"
#include "zip/writer.hpp"

namespace wheelmill::wheel {
namespace {

Result<Name> retagged_name(const std::string& path, const RetagOptions& options) {
  auto name = TRY(parse_name(file_name(path)));
  if (options.local) {
    std::string_view local = *options.local;
    take_prefix(local, "+");
    name.version = name.version.substr(0, name.version.find('+'));
    if (!local.empty() && (!parse_version(fmt::format("0+{}", local)) || trim(local) != local)) {
      return fail("\"{}\" is not a valid local version label", local)
          .help("expected letters, digits and dots, such as cu128torch2.9");
    }
    // Keep upper and lower case, because setup scripts build download URLs from the label.
    if (!local.empty()) name.version += "+" + replace_all(replace_all(local, "-", "."), "_", ".");
  }
  name.build = options.build.value_or(name.build);
  for (const auto& [tags, given] : {std::pair(&name.pythons, options.pythons),
                                    {&name.abis, options.abis},
                                    {&name.platforms, options.platforms}}) {
    if (given.contains('-')) return fail("\"{}\" is not a tag", given).help("write \"_\" for \"-\"");
    if (!given.empty() && std::isdigit(static_cast<unsigned char>(given.front())) != 0)
      return fail("\"{}\" is not a tag", given)
          .help("expected a tag such as cp312, abi3 or manylinux_2_28_x86_64");
    if (!given.empty()) *tags = {to_lower(given)};
  }
  return parse_name(to_file_name(name));
}

Result<Series> series_to_pin(const Name& name, const RetagOptions& options) {
  const auto label = parse_label(name.version);
  if (!options.torch_version.empty()) {
    const auto series = parse_series(options.torch_version);
    if (!series || !series->second || !parse_version(options.torch_version))
      return fail("\"{}\" is not a version of torch", options.torch_version)
          .help("expected a version such as 2.11");
    if (admits_torch(label, *series)) return *series;
    return fail("the local version label of {} says {}, not torch {}", to_file_name(name), to_text(label),
                to_text(*series))
        .help("--local changes the local version label");
  }
  if (label.torch && label.torch->second && !label.later_torch_too) return *label.torch;
  return fail("the local version label of {} does not name one series of torch", to_file_name(name))
      .help("name the torch version that the wheel was built with, as in --pin-torch-to 2.11");
}

// Adds the torch pin. The wheel's own requirements are kept, because they may exclude some versions of the
// series.
Result<std::string> pinned_metadata(const Package& package, const Name& name, const RetagOptions& options) {
  if (!options.pin_torch && options.torch_version.empty()) return package.metadata;
  const auto series = TRY(series_to_pin(name, options));
  const auto specifiers = unconditional_specifiers(torch_requirements(package.metadata));
  if (pinned_series(specifiers) == series) return package.metadata;
  if (!allows_series(specifiers, series)) {
    return fail("{} requires torch{}, which excludes torch {}", to_file_name(name), harmless(specifiers),
                to_text(series));
  }
  auto requirements = header_values(package.metadata, "Requires-Dist");
  requirements.push_back(fmt::format("torch=={}.*", to_text(series)));
  return with_header(package.metadata, "Requires-Dist", requirements);
}

// Maps the old name of each zip member to its new name.
class Renaming {
 public:
  Renaming(const Package& package, const Name& name)
      : dist_info_(package.dist_info), new_stem_(name.project + "-" + name.version) {}

  std::string operator()(const std::string& member) const {
    const auto top = member.substr(0, member.find('/'));
    const bool moves = top != member && (top == dist_info_ || (top.ends_with(".data") && top.contains('-')));
    return moves ? new_stem_ + member.substr(top.rfind('.')) : member;
  }

 private:
  std::string dist_info_;
  std::string new_stem_;
};

// Returns the new contents of METADATA and WHEEL, keyed by their old paths.
Result<StringMap> retagged_texts(const Package& package, const Name& name, const RetagOptions& options) {
  auto metadata = with_header(TRY(pinned_metadata(package, name, options)), "Version", {name.version});
  if (normal_project(header_value(metadata, "Name")) != normal_project(name.project)) {
    metadata = with_header(metadata, "Name", {name.project});
  }
  const auto wheel = with_header(with_header(package.wheel, "Tag", expand_tags(name)), "Build",
                                 name.build.empty() ? Strings() : Strings{name.build});
  return StringMap{{package.dist_info + "/METADATA", metadata}, {package.dist_info + "/WHEEL", wheel}};
}

bool is_unchanged(const Package& package, const Name& name, const StringMap& texts) {
  const auto lines = [](const std::string& text) {
    auto all = split_lines(trim(text));
    std::ranges::sort(all);
    return all;
  };
  const auto metadata = package.dist_info + "/METADATA";
  const auto rows = read_record(package).value_or(std::vector<RecordRow>()).size();
  const Renaming renamed(package, name);
  const auto keeps_name = [&](const zip::Member& member) { return renamed(member.name) == member.name; };
  return std::ranges::all_of(package.zip.members, keeps_name) && texts.at(metadata) == package.metadata &&
         lines(texts.at(package.dist_info + "/WHEEL")) == lines(package.wheel) &&
         std::cmp_equal(rows, std::ranges::count(package.zip.members, false, &zip::Member::is_directory));
}

Result<> write_retagged(const Package& package, const Strings& hashes, const Name& name,
                        const StringMap& texts, int file) {
  const Renaming renamed(package, name);
  zip::ZipWriter writer(file);
  std::string record;
  zip::Member record_member;
  std::set<std::string> paths;
  for (size_t i = 0; i < hashes.size(); ++i) {
    const auto& member = package.zip.members[i];
    // Skip the old RECORD and its signatures, which would no longer be valid.
    if (is_record_file(package, member.name)) continue;
    RecordRow row{renamed(member.name), hashes[i], std::to_string(member.size)};
    if (!paths.insert(row.path).second) return fail("two .data directories contain {}", harmless(row.path));
    if (const auto text = texts.find(member.name); text != texts.end()) {
      row.hash = Digest(Algorithm::sha256).add(text->second).text();
      row.size = std::to_string(text->second.size());
      record_member = member;
      record_member.name = row.path;
      TRY(writer.add(record_member, text->second));
    } else {
      TRY(writer.copy(package.zip, member, row.path));
    }
    if (!member.is_directory()) record += to_text(row);
  }
  record_member.name = renamed(package.dist_info + "/RECORD");
  TRY(writer.add(record_member, record + to_text(RecordRow{record_member.name})));
  return writer.finish();
}

Strings wrongly_recorded(const Package& package, const Strings& hashes) {
  const auto rows = read_record(package).value_or(std::vector<RecordRow>());
  std::unordered_map<std::string_view, std::string_view> recorded;
  for (const auto& row : rows) recorded[row.path] = row.hash;
  Strings paths;
  for (size_t i = 0; i < hashes.size(); ++i) {
    const auto& member = package.zip.members[i];
    if (member.is_directory() || is_record_file(package, member.name)) continue;
    const auto hash = recorded[member.name];
    if (hash.empty() || (algorithm_of(hash) == Algorithm::sha256 && !hash.starts_with(hashes[i]))) {
      paths.push_back(harmless(member.name));
    }
  }
  return paths;
}

// Moves the finished wheel to its final path. No other file is overwritten or deleted unless an option asks
// for it.
Result<> move_into_place(const std::string& finished, const std::string& original,
                         const RetagOptions& options, Retagged& result) {
  const auto resolved = [](const std::string& path) {
    return real_path(parent_path(join_path(".", path))).value_or("") + "/" + file_name(path);
  };
  const bool exists = link_info(result.path).has_value();
  const bool in_place = exists && (resolved(result.path) == resolved(original) ||
                                   resolved(result.path) == real_path(original).value_or(""));
  const bool unchanged =
      exists && is_file(result.path) && TRY(hash::hash_file(result.path)) == TRY(hash::hash_file(finished));
  if (!unchanged) {
    if (in_place && !options.remove) result.backup = result.path + ".orig";
    const auto& taken = in_place ? result.backup : result.path;
    if (!taken.empty() && link_info(taken) && !options.force) {
      return fail("{} already exists", taken).help("--force replaces it");
    }
    if (!result.backup.empty()) TRY(rename_path(result.path, result.backup));
    TRY(rename_path(finished, result.path));
  }
  if (options.remove && !in_place) return remove_tree(original);
  return {};
}

}  // namespace

Result<Retagged> retag(const std::string& path, const RetagOptions& options) {
  const auto name = TRY(retagged_name(path, options));
  const auto package = TRY(open_package(path));
  const auto texts = TRY(retagged_texts(package, name, options));
  const auto contents =
      scan(package, {.algorithm = [](const zip::Member&) { return Algorithm::sha256; }, .binaries = false});
  if (!contents) return fail("{} is not a valid wheel: {}", path, contents.error().message);

  const auto directory = options.directory.empty() ? path.substr(0, path.rfind('/') + 1) : options.directory;
  Retagged result{.path = directory.empty() ? to_file_name(name) : join_path(directory, to_file_name(name)),
                  .rehashed = wrongly_recorded(package, contents->hashes)};
  if (result.path == path && result.rehashed.empty() && is_unchanged(package, name, texts)) return result;
  if (!directory.empty()) TRY(make_directories(directory));
  const auto scratch = TRY(TemporaryDirectory::create(directory.empty() ? "." : directory));
  const auto finished = join_path(scratch.path(), "wheel");
  const auto file = TRY(open_file(finished, O_WRONLY | O_CREAT | O_EXCL));
  if (const auto written = write_retagged(package, contents->hashes, name, texts, file.get()); !written) {
    return fail("cannot write {}: {}", result.path, written.error().message);
  }
  if (options.remove && fsync(file.get()) != 0) return fail_errno("write", result.path);
  TRY(move_into_place(finished, path, options, result));
  return result;
}

}  // namespace wheelmill::wheel
