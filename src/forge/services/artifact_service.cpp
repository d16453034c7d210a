// Implements GitHub's ArtifactService. It uses the same store as the built-in actions.
#include <fcntl.h>

#include <array>
#include <ctime>

#include "base/encoding.hpp"
#include "forge/server/artifact_zip.hpp"
#include "forge/services/services.hpp"
#include "hash/sha256.hpp"

namespace wheelmill::forge {
namespace {

constexpr std::string_view artifacts_path = "/blobs/artifacts/";

std::string timestamp(std::chrono::system_clock::time_point time) {
  const time_t seconds = std::chrono::system_clock::to_time_t(time);
  tm parts{};
  std::array<char, 32> text{};
  return {text.data(), strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&seconds, &parts))};
}

// `declared` is "sha256:HEX", or empty if the client sent no hash.
Result<> check_upload_hash(const Upload& upload, const std::string& declared, const std::stop_token& stop) {
  if (declared.empty()) return {};
  const Fd file = TRY(open_file(upload.file(), O_RDONLY));
  hash::Sha256 digest;
  TRY(http::stream_file(file.get(), [&](std::string_view piece) -> Result<> {
    if (stop.stop_requested()) return fail("the job has ended");
    digest.add(piece);
    return {};
  }));
  if (declared != "sha256:" + digest.hex())
    return fail("the uploaded data does not match the hash {}", declared);
  return {};
}

http::Response no_such_artifact(std::string_view name) {
  return error_response(404, "not_found", fmt::format("this run has no artifact \"{}\"", name));
}

struct ArtifactService {
  const Site& site;
  Uploads& uploads;
  const Grant& grant;

  // As on GitHub, this service does not see artifacts from version 3 of upload-artifact.
  std::optional<store::Artifact> find(const std::string& name) const {
    auto artifact = grant.artifacts.find(name);
    return artifact && !artifact->legacy ? artifact : std::nullopt;
  }

  Result<http::Response> create(const json::Value& call, const http::Request& /*request*/) const {
    const auto& name = call["name"].string();
    TRY(store::check_artifact_name(name));
    if (grant.artifacts.find(name)) {
      return error_response(409, "already_exists",
                            fmt::format("this run already has an artifact called \"{}\"", name));
    }
    const auto url = uploads.begin(
        {"artifact", name}, {TRY(TemporaryDirectory::create(grant.scratch)), call["mime_type"].string()});
    return json_response(json::Object{{"ok", true}, {"signed_upload_url", url}});
  }

  Result<http::Response> finalize(const json::Value& call, const http::Request& request) const {
    const auto& name = call["name"].string();
    const auto upload = TRY(uploads.finish({"artifact", name}, json::to_text(call["size"])));
    TRY(check_upload_hash(*upload, call["hash"].string(), request.stop));

    // Older clients send no content type and always send a zip. A zip that is uploaded as a single file can
    // be recognized only by its name. It must not be unpacked, because it must be downloaded unchanged.
    const bool zipped =
        upload->content_type.empty() || (upload->content_type == "application/zip" && !is_zip_name(name));
    const auto staged = upload->directory.path() + "/files";
    TRY(make_directories(staged));
    const auto files = zipped ? TRY(unpack_zip(upload->file(), staged, request.stop)) : Strings{name};
    if (!zipped) TRY(rename_path(upload->file(), join_path(staged, name)));

    const auto form = zipped ? store::ArtifactForm::zip : store::ArtifactForm::file;
    const auto artifact = TRY(grant.artifacts.add(name, staged, files, store::IfPresent::fail, form));
    if (grant.on_artifact) grant.on_artifact(artifact);
    return json_response(json::Object{{"ok", true}, {"artifact_id", std::to_string(artifact.id)}});
  }

  // The list has no digests. A client would compare a digest with the downloaded zip, which is rebuilt and
  // differs.
  Result<http::Response> list(const json::Value& call, const http::Request& /*request*/) const {
    const auto passes = [&](std::string_view filter, const std::string& value) {
      return call[filter].is(json::Kind::null) || json::to_text(call[filter]) == value;
    };
    json::Array listed;
    for (const auto& artifact : grant.artifacts.list()) {
      const auto id = std::to_string(artifact.id);
      if (artifact.legacy || !passes("name_filter", artifact.name) || !passes("id_filter", id)) continue;
      uint64_t size = 0;
      for (const auto& file : artifact.files) size += file.size;
      listed.emplace_back(
          json::Object{{"workflow_run_backend_id", call["workflow_run_backend_id"].string()},
                       {"workflow_job_run_backend_id", call["workflow_job_run_backend_id"].string()},
                       {"database_id", id},
                       {"name", artifact.name},
                       {"size", std::to_string(size)},
                       {"created_at", timestamp(artifact.created)}});
    }
    return json_response(json::Object{{"artifacts", std::move(listed)}});
  }

  Result<http::Response> sign(const json::Value& call, const http::Request& /*request*/) const {
    const auto& name = call["name"].string();
    if (!find(name)) return no_such_artifact(name);
    return json_response(json::Object{{"signed_url", site.signed_url(std::string(artifacts_path) + name)}});
  }

  Result<http::Response> remove(const json::Value& call, const http::Request& /*request*/) const {
    const auto& name = call["name"].string();
    if (!find(name)) return no_such_artifact(name);
    auto artifact = TRY(grant.artifacts.remove(name));
    artifact.files.clear();
    grant.on_artifact(artifact);
    return json_response(json::Object{{"ok", true}, {"artifact_id", std::to_string(artifact.id)}});
  }

  Result<http::Response> download(const http::Request& request) const {
    const auto name = request.path.substr(artifacts_path.size());
    const auto artifact = find(name);
    if (!artifact) return no_such_artifact(name);
    const bool zipped = artifact->form == store::ArtifactForm::zip;
    const auto* type = zipped || is_zip_name(name) ? "application/zip" : "application/octet-stream";
    auto response =
        zipped ? http::Response{.headers = {{"Content-Type", type}},
                                .body = [artifact](const Sink& sink) { return write_zip(*artifact, sink); }}
               : TRY(http::file_response(type, join_path(artifact->directory, name)));
    response.headers["Content-Disposition"] =
        "attachment; filename*=UTF-8''" + to_percent_encoded(zipped ? name + ".zip" : name);
    return response;
  }
};

}  // namespace

void add_artifact_service(Site& site, Uploads& uploads, const Grant& grant) {
  const ArtifactService service{site, uploads, grant};
  const auto add = [&](std::string_view method, auto answer) {
    site.routes.push_back(twirp_route("ArtifactService", method, std::bind_front(answer, service)));
  };
  add("CreateArtifact", &ArtifactService::create);
  add("FinalizeArtifact", &ArtifactService::finalize);
  add("ListArtifacts", &ArtifactService::list);
  add("GetSignedArtifactURL", &ArtifactService::sign);
  add("DeleteArtifact", &ArtifactService::remove);
  site.routes.push_back({"GET", std::string(artifacts_path), Guard::signature,
                         std::bind_front(&ArtifactService::download, service)});
}

}  // namespace wheelmill::forge
