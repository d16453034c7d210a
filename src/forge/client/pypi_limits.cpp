#include "forge/client/pypi_limits.hpp"

#include <algorithm>
#include <ctime>

#include "base/encoding.hpp"
#include "forge/services/packages.hpp"
#include "http/transfer.hpp"
#include "json/json.hpp"
#include "wheel/packaging/package.hpp"
#include "wheel/packaging/requirement.hpp"
#include "wheel/packaging/version.hpp"

namespace wheelmill::forge {
namespace {

// PyPI's administrators can raise both size limits for a project. PyPI does not publish a project's limits,
// so a project counts as having a higher limit if it already exceeds the default.
constexpr uint64_t default_project_limit = uint64_t{10} << 30;
constexpr uint64_t highest_file_limit = uint64_t{1} << 30;
constexpr int64_t days_open_for_uploads = 14;
constexpr int64_t seconds_in_day = 86'400;

std::optional<int64_t> parse_upload_time(const std::string& text) {
  std::tm parts{};
  if (strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &parts) == nullptr) return std::nullopt;
  return timegm(&parts);
}

bool has_version(const PypiFile& file, const std::string& version) {
  const auto theirs = wheel::parse_version(parse_package_name(file.name).value_or(wheel::Name{}).version);
  const auto ours = wheel::parse_version(version);
  return theirs && ours && *theirs == *ours;
}

void add_metadata_objections(const store::Asset& file, Strings& reasons) {
  // The audit reports a wheel that cannot be opened.
  const auto package = wheel::open_package(file.file);
  if (!package) return;
  for (const auto& text : wheel::header_values(package->metadata, "Requires-Dist")) {
    if (const auto requirement = wheel::parse_requirement(text); requirement.is_url)
      reasons.push_back(fmt::format("a requirement on {} by its URL", requirement.project));
  }
}

void add_history_objections(const store::Package& package, const PypiFiles& existing, int64_t now,
                            Strings& reasons) {
  if (std::ranges::count(existing, package.asset.name, &PypiFile::name) > 0)
    reasons.emplace_back("it has a different file of that name, and never replaces a file");
  int64_t created = now;
  for (const auto& file : existing) {
    if (file.uploaded && has_version(file, package.version)) created = std::min(created, *file.uploaded);
  }
  if (now - created > days_open_for_uploads * seconds_in_day) {
    reasons.push_back(
        fmt::format("version {} was first uploaded {} days ago, and takes new files for only {} days",
                    package.version, (now - created) / seconds_in_day, days_open_for_uploads));
  }
}

}  // namespace

Result<PypiFiles> parse_pypi_files(std::string_view page) {
  const auto json = json::from_json(page);
  if (!json || !(*json)["files"].is(json::Kind::array))
    return fail("the page is not a list of files in JSON");
  PypiFiles files;
  for (const auto& file : (*json)["files"].array()) {
    files.push_back({file["filename"].string(), file["hashes"]["sha256"].string(),
                     static_cast<uint64_t>(std::clamp(file["size"].number(), 0.0, 1e12)),
                     parse_upload_time(file["upload-time"].string())});
  }
  return files;
}

Result<PypiFiles> fetch_pypi_files(const std::string& index, const std::string& project) {
  const auto url = fmt::format("{}{}{}/", index, index.ends_with('/') ? "" : "/",
                               to_percent_encoded(wheel::normal_project(project)));
  const auto answer = TRY(http::transfer(
      {.url = url, .headers = {"Accept: application/vnd.pypi.simple.v1+json", "User-Agent: wheelmill"}}));
  if (answer.status == 404) return PypiFiles();
  auto files = answer.status == 200 ? parse_pypi_files(answer.body)
               : answer.status == 0 ? fail("{}", answer.body)
                                    : fail("status {}", answer.status);
  if (!files) return fail("cannot read {}: {}", http::without_login(url), files.error().message);
  return files;
}

bool is_on_pypi(const store::Asset& file, const PypiFiles& existing) {
  return std::ranges::any_of(existing, [&](const PypiFile& other) {
    return other.name == file.name && other.sha256 == file.sha256;
  });
}

Strings pypi_refusals(const std::vector<store::Package>& uploads, const PypiFiles& existing, int64_t now) {
  uint64_t stored = 0;
  bool has_higher_limit = false;
  for (const auto& file : existing) {
    stored += file.size;
    has_higher_limit = has_higher_limit || file.size > default_pypi_file_limit;
  }
  Strings refusals;
  uint64_t added = 0;
  for (const auto& package : uploads) {
    const auto& file = package.asset;
    added += file.size;
    auto reasons =
        pypi_objections(file.name, has_higher_limit || file.size > highest_file_limit ? 0 : file.size);
    if (file.size > highest_file_limit) reasons.emplace_back("over 1 GiB");
    if (file.name.ends_with(".whl")) add_metadata_objections(file, reasons);
    add_history_objections(package, existing, now, reasons);
    if (!reasons.empty()) refusals.push_back(fmt::format("{}: {}", file.name, join(reasons, "; ")));
  }
  if (stored <= default_project_limit && stored + added > default_project_limit) {
    refusals.push_back(
        fmt::format("the files of {}: with them the project is over 10 GiB, unless its limit was raised",
                    uploads.front().project));
  }
  return refusals;
}

}  // namespace wheelmill::forge
