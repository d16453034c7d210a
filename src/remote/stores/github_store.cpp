// A store in the cache service of GitHub Actions.
//
// An entry there cannot be replaced, and an upload that breaks off blocks its key for a day. So `put` gives
// each value a new key, which is its name and a random suffix. `get` asks for the name as a prefix, and the
// service answers with the newest entry. Only `create` uses the name alone, because its reservation of the
// key is the conditional write.
#include <algorithm>

#include "base/files.hpp"
#include "hash/sha256.hpp"
#include "json/json.hpp"
#include "remote/stores/requests.hpp"

namespace wheelmill::remote {
namespace {

// The dot keeps one name from being a prefix of another.
std::string cache_key_of(const std::string& name) { return fmt::format("wheelmill-{}.", name); }

// A key matches only entries of the same version, so no other action restores these by accident.
std::string cache_version() { return hash::Sha256().add("wheelmill").hex(); }

class GitHubStore final : public Store {
 public:
  GitHubStore(std::string origin, std::string token, std::string certificates)
      : origin_(std::move(origin)), token_(std::move(token)), certificates_(std::move(certificates)) {}

  StoreResult<std::optional<Found>> get(const Strings& names, const std::stop_token& stop) override {
    Strings keys(names.size());
    std::ranges::transform(names, keys.begin(), cache_key_of);
    const auto reply = TRY(call("GetCacheEntryDownloadURL",
                                {{"key", keys.front()}, {"restore_keys", json::array_of(keys)}}, stop));
    const auto matched = std::ranges::find_if(
        keys, [&](const std::string& key) { return reply["matched_key"].string().starts_with(key); });
    if (!reply["ok"].boolean() || matched == keys.end()) return std::nullopt;

    auto blob = TRY(transfer_blob({.url = reply["signed_download_url"].string(), .stop = stop}));
    if (blob.status == 404) return std::nullopt;  // The entry has just been evicted.
    if (blob.status != 200) return blob_fault(blob);
    return Found{static_cast<size_t>(matched - keys.begin()), std::move(blob.body)};
  }

  StoreResult<> put(const std::string& name, std::string value, const std::stop_token& stop) override {
    if (TRY(upload(cache_key_of(name) + random_name(), std::move(value), stop)) == Creation::created)
      return {};
    return std::unexpected(Fault{Fault::Kind::error, "it did not reserve a new key"});
  }

  StoreResult<Creation> create(const std::string& name, std::string value,
                               const std::stop_token& stop) override {
    return upload(cache_key_of(name), std::move(value), stop);
  }

  // A repository gets 200 uploads and 1,500 downloads a minute. With 60 jobs, heartbeats take at most 60 of
  // the uploads, and polls at most 1,200 of the downloads. The limits are reset each minute, so a job that is
  // alive can miss one heartbeat.
  Pace pace() const override {
    return {.shortest_poll = 1,
            .longest_poll = 30,
            .poll_spacing = 3,
            .heartbeat = 60,
            .silence = 180,
            .rate_limit_patience = 300};
  }

  bool creates_exclusively() const override { return true; }

 private:
  StoreResult<Creation> upload(const std::string& key, std::string value, const std::stop_token& stop) const {
    const auto reservation = TRY(call("CreateCacheEntry", {{"key", key}}, stop));
    if (!reservation["ok"].boolean()) {
      const auto& message = reservation["message"].string();
      if (message.empty()) return Creation::exists;
      return std::unexpected(Fault{Fault::Kind::refusal, printable_message(message)});
    }
    const auto size = std::to_string(value.size());
    const auto blob =
        TRY(transfer_blob({.method = "PUT",
                           .url = reservation["signed_upload_url"].string(),
                           .headers = {"x-ms-blob-type: BlockBlob", "Content-Type: application/octet-stream"},
                           .body = std::move(value),
                           .stop = stop}));
    if (!is_success(blob)) return blob_fault(blob);
    const auto finalized = TRY(call("FinalizeCacheEntryUpload", {{"key", key}, {"size_bytes", size}}, stop));
    if (finalized["ok"].boolean()) return Creation::created;
    return std::unexpected(Fault{Fault::Kind::error, "it did not accept an upload: " +
                                                         printable_message(finalized["message"].string())});
  }

  // A key that is missing, or that is already reserved, gives a reply without "ok".
  StoreResult<json::Value> call(std::string_view method, json::Object arguments,
                                const std::stop_token& stop) const {
    arguments.set("version", cache_version());
    const auto answer = TRY(send_request(
        {.method = "POST",
         .url = fmt::format("{}/twirp/github.actions.results.api.v1.CacheService/{}", origin_, method),
         .headers = {"Authorization: Bearer " + token_, "Content-Type: application/json"},
         .body = json::to_json(arguments),
         .certificates = certificates_,
         .stop = stop}));
    auto reply = json::from_json(answer.body).value_or(json::Value());
    if (answer.status == 409 || reply["code"].string() == "not_found") return json::Value();
    if (!is_success(answer)) return fault_of(answer, printable_message(reply["msg"].string()));
    if (!reply.is(json::Kind::object))
      return std::unexpected(Fault{.message = "its answer is not valid JSON"});
    return reply;
  }

  StoreResult<http::Answer> transfer_blob(http::Transfer request) const {
    if (!request.url.starts_with("https://") && !request.url.starts_with(origin_ + "/"))
      return std::unexpected(Fault{.message = "its answer has no valid URL for the entry"});
    request.certificates = certificates_;
    return send_request(std::move(request));
  }

  // A signed URL is valid for one entry, so its refusal says nothing about the next one.
  static std::unexpected<Fault> blob_fault(const http::Answer& answer) {
    auto fault = fault_of(answer).error();
    if (fault.kind == Fault::Kind::refusal) fault.kind = Fault::Kind::error;
    return std::unexpected(std::move(fault));
  }

  std::string printable_message(const std::string& message) const {
    auto text = replace_all(message, token_, "***").substr(0, 200);
    std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, ' ');
    return text;
  }

  std::string origin_;
  std::string token_;
  std::string certificates_;
};

}  // namespace

Result<std::unique_ptr<Store>> open_github_store(const StringMap& variables) {
  auto origin = http::origin_of(value_or(variables, "ACTIONS_RESULTS_URL"));
  auto token = TRY(header_variable(variables, "ACTIONS_RUNTIME_TOKEN"));
  if (origin.empty() || token.empty()) {
    return fail(
        "ACTIONS_RESULTS_URL and ACTIONS_RUNTIME_TOKEN are not set. GitHub gives them only to actions, so "
        "only wheelmill's action, on GitHub's runner, can use this store");
  }
  return std::make_unique<GitHubStore>(std::move(origin), std::move(token), certificates_in(variables));
}

}  // namespace wheelmill::remote
