// Implements GitHub's CacheService. It uses the same store as the built-in actions.
//
// GitHub does not say whether a lookup that misses, or a reservation that fails, counts towards a rate limit.
// Here both do.
#include "forge/services/services.hpp"

namespace wheelmill::forge {
namespace {

constexpr std::string_view caches_path = "/blobs/caches/";

// Uses status 200 with `ok: false`, because clients show that message but hide the message of an HTTP error.
http::Response declined(std::string_view message) {
  return json_response(json::Object{{"ok", false}, {"message", message}});
}

http::Response rate_limited(std::string_view requests, int64_t seconds) {
  auto response =
      error_response(429, "resource_exhausted",
                     fmt::format("the run has exceeded GitHub's rate limit for cache {}", requests));
  response.headers["Retry-After"] = std::to_string(seconds);
  return response;
}

class CacheService {
 public:
  CacheService(const Site& site, Uploads& uploads, const Grant& grant)
      : site_(site), uploads_(uploads), grant_(grant) {}

  Result<http::Response> create(const json::Value& call, const http::Request& /*request*/) {
    const auto& key = call["key"].string();
    const auto& version = call["version"].string();
    if (!store::may_save(grant_.cache_mode)) return declined(denial("write"));
    if (const auto seconds = grant_.caches.uploads().admit()) return rate_limited("uploads", seconds);
    if (!TRY(grant_.caches.reserve(key, version))) {
      return error_response(409, "already_exists",
                            fmt::format("the cache \"{}\" exists already, or is being uploaded", key));
    }
    const auto url = uploads_.begin({"cache", key, version}, {TRY(grant_.caches.stage())});
    return json_response(json::Object{{"ok", true}, {"signed_upload_url", url}});
  }

  Result<http::Response> finalize(const json::Value& call, const http::Request& /*request*/) {
    const auto& key = call["key"].string();
    const auto& version = call["version"].string();
    const auto upload = TRY(uploads_.finish({"cache", key, version}, json::to_text(call["size_bytes"])));
    const auto added = grant_.caches.add(key, version, upload->file());
    if (!added) return declined(added.error().message);
    if (!*added) return declined(fmt::format("another job has already saved the cache \"{}\"", key));
    const std::lock_guard lock(mutex_);
    return json_response(json::Object{{"ok", true}, {"entry_id", std::to_string(++saved_)}});
  }

  Result<http::Response> find(const json::Value& call, const http::Request& /*request*/) {
    if (!store::may_restore(grant_.cache_mode))
      return error_response(403, "permission_denied", denial("read"));
    if (const auto seconds = grant_.caches.downloads().admit()) return rate_limited("downloads", seconds);
    Strings keys{call["key"].string()};
    for (const auto& key : call["restore_keys"].array()) keys.push_back(key.string());
    const auto cache = TRY(grant_.caches.find(keys, call["version"].string()));
    if (!cache) return json_response(json::Object{{"ok", false}});

    const auto path = std::string(caches_path) + file_name(parent_path(cache->archive));
    const std::lock_guard lock(mutex_);
    offered_[path] = cache->archive;
    return json_response(json::Object{
        {"ok", true}, {"matched_key", cache->key}, {"signed_download_url", site_.signed_url(path)}});
  }

  Result<http::Response> download(const http::Request& request) {
    const std::lock_guard lock(mutex_);
    const auto archive = value_or(offered_, request.path);
    if (archive.empty())
      return error_response(404, "not_found", "unknown cache: this job did not look it up");
    if (!is_file(archive)) return error_response(404, "not_found", "the cache has been evicted");
    return http::file_response("application/octet-stream", archive);
  }

 private:
  // Clients recognize a denial by the first words of this message.
  std::string denial(std::string_view access) const {
    return fmt::format("cache {} denied: this job's cache-mode is \"{}\"", access, grant_.cache_mode);
  }

  const Site& site_;
  Uploads& uploads_;
  const Grant& grant_;
  std::mutex mutex_;
  StringMap offered_;  // Maps the path of a download URL to its archive file.
  int saved_ = 0;
};

}  // namespace

void add_cache_service(Site& site, Uploads& uploads, const Grant& grant) {
  const auto service = std::make_shared<CacheService>(site, uploads, grant);
  const auto add = [&](std::string_view method, auto answer) {
    site.routes.push_back(twirp_route("CacheService", method, std::bind_front(answer, service)));
  };
  add("CreateCacheEntry", &CacheService::create);
  add("FinalizeCacheEntryUpload", &CacheService::finalize);
  add("GetCacheEntryDownloadURL", &CacheService::find);
  site.routes.push_back(
      {"GET", std::string(caches_path), Guard::signature, std::bind_front(&CacheService::download, service)});
}

}  // namespace wheelmill::forge
