// Implements PyPI's upload API, as twine and uv use it.
#include "forge/server/incoming.hpp"
#include "forge/services/packages.hpp"
#include "http/multipart.hpp"
#include "wheel/packaging/platform.hpp"

namespace wheelmill::forge {
namespace {

constexpr size_t max_metadata_size = size_t{16} << 20;

bool is_pypi_platform(const std::string& platform) {
  if (platform.starts_with("linux_")) return platform == "linux_armv6l" || platform == "linux_armv7l";
  const auto mac = wheel::parse_mac_tag(platform);
  return !mac || mac->macos.first == 10 || mac->macos.second == 0;
}

Result<> take_upload(const ForgeCall& call, bool skip_existing, bool for_other_index) {
  StringMap fields;
  size_t metadata = 0;
  std::optional<std::string> name;
  auto incoming = TRY(Incoming::open(call.publisher()));
  const auto begin = [&](const http::FormPart& part) -> Result<Sink> {
    if (part.name == "content") {
      if (name || !part.file_name) return fail("Upload payload must have exactly one file");
      name = part.file_name;
      return [&](std::string_view piece) { return incoming.add(piece); };
    }
    metadata += part.name.size() + 1;
    return [&, &value = fields[part.name]](std::string_view piece) -> Result<> {
      metadata += piece.size();
      if (metadata > max_metadata_size)
        return fail("The metadata is over {}", format_size(max_metadata_size));
      value += piece;
      return {};
    };
  };
  TRY(http::read_form(value_or(call.request.headers, "content-type"), call.request.body, begin));
  if (value_or(fields, ":action") != "file_upload") return fail("The :action must be file_upload");
  if (!name) return fail("Upload payload does not have a file");

  store::Package package{.project = fields["name"],
                         .version = fields["version"],
                         .requires_python = fields["requires_python"],
                         .asset = incoming.asset(*name),
                         .for_other_index = for_other_index};
  if (package.project.empty() || package.version.empty())
    return fail("The name and the version are required");
  const auto digest = to_lower(fields["sha256_digest"]);
  if (!digest.empty() && digest != package.asset.sha256)
    return fail("The sha256_digest does not match the file");
  if (TRY(publish_package(call.server.publishing, std::move(package))) || skip_existing) return {};
  return fail("File already exists ('{}'), with other contents", *name);
}

template <bool SkipExisting, bool ForOtherIndex>
Result<http::Response> upload_package(const ForgeCall& call) {
  const auto taken = take_upload(call, SkipExisting, ForOtherIndex);
  if (taken) return http::text_response(200, "text/plain", "OK\n");
  // twine always prints the HTTP reason phrase, but prints the body only with --verbose.
  auto response = http::text_response(400, "text/plain", taken.error().message + "\n");
  response.reason = taken.error().message;
  return response;
}

}  // namespace

Result<wheel::Name> parse_package_name(const std::string& file) {
  constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyz0123456789-_.+!";
  if (to_lower(file).find_first_not_of(allowed) != std::string::npos || file.starts_with('.')) {
    return fail("Invalid file name: {}", file);
  }
  if (file.ends_with(".whl")) return wheel::parse_name(file);
  for (const std::string_view ending : {".tar.gz", ".zip"}) {
    const size_t dash = file.rfind('-');
    if (!file.ends_with(ending) || dash == std::string::npos) continue;
    return wheel::Name{file.substr(0, dash), file.substr(dash + 1, file.size() - ending.size() - dash - 1)};
  }
  return fail("Invalid file name: {} is neither a wheel nor an sdist", file);
}

bool is_other_index(std::string_view url) {
  return !trim(url).empty() && !to_lower(trim(url)).starts_with("https://upload.pypi.org/");
}

Strings pypi_objections(const std::string& file, uint64_t size) {
  const auto name = parse_package_name(file).value_or(wheel::Name{});
  Strings reasons;
  if (name.version.contains('+')) reasons.emplace_back("a local version");
  for (const auto& platform : name.platforms) {
    if (!is_pypi_platform(platform)) reasons.push_back("the platform " + platform);
  }
  if (const auto normal = replace_all(wheel::normal_project(name.project), "-", "_"); normal != name.project)
    reasons.push_back(fmt::format("a file name that does not start with \"{}-\"", normal));
  if (file.ends_with(".zip")) reasons.emplace_back("an sdist that is not a .tar.gz file");
  if (size > default_pypi_file_limit)
    reasons.emplace_back("over 100 MiB, unless the project's limit was raised");
  return reasons;
}

Result<bool> publish_package(const Publishing& publishing, store::Package package) {
  const auto file = package.asset.name;
  const auto name = TRY(parse_package_name(file));
  if (package.project.empty()) package.project = name.project;
  if (package.version.empty()) package.version = name.version;
  if (wheel::normal_project(name.project) != wheel::normal_project(package.project)) {
    return fail("The file name {} does not start with its project's name, {}", file, package.project);
  }
  if (package.asset.size == 0) return fail("Invalid distribution file: {} is empty", file);
  package.repository = publishing.remotes.source().repository;
  package.asset.content_type = "application/octet-stream";
  const auto added = TRY(publishing.publisher.add_package(std::move(package)));
  if (!added) return false;
  if (const auto reasons = pypi_objections(file, added->asset.size); !reasons.empty()) {
    publishing.on_note(fmt::format("PyPI itself would refuse {}: {}", file, join(reasons, "; ")));
  }
  publishing.on_published({.name = file, .path = added->asset.file, .size = added->asset.size});
  return true;
}

std::vector<ForgeRoute> package_routes() {
  return {{"POST", "/-/legacy", Needs::nothing, upload_package<false, false>},
          {"POST", "/-/legacy/skip-existing", Needs::nothing, upload_package<true, false>},
          {"POST", "/-/legacy/other-index", Needs::nothing, upload_package<false, true>},
          {"POST", "/-/legacy/other-index/skip-existing", Needs::nothing, upload_package<true, true>}};
}

}  // namespace wheelmill::forge
