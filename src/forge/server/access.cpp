#include "forge/server/access.hpp"

#include "agent/protocol/tunnel.hpp"
#include "base/encoding.hpp"
#include "forge/services/s3_service.hpp"
#include "forge/services/services.hpp"
#include "json/json.hpp"

namespace wheelmill::forge {
namespace {

constexpr size_t secret_length = 32;
constexpr size_t key_length = 16;

// The token has the form of a JWT, because @actions/artifact reads the run and job ids from its scope. The
// forge only compares the whole token, so the signature is random bytes.
std::string make_token() {
  const json::Value header = json::Object{{"typ", "JWT"}, {"alg", "HS256"}};
  const json::Value claims =
      json::Object{{"scp", fmt::format("Actions.Results:{}:{}", random_name(), random_name())}};
  return join({to_url_safe_base64(json::to_json(header)), to_url_safe_base64(json::to_json(claims)),
               to_url_safe_base64(random_name(secret_length))},
              ".");
}

}  // namespace

struct Access::Server {
  Server(Grant granted, Publishing publishing)
      : grant(std::move(granted)), forge_server{"", std::move(publishing)} {}

  // The server's URL contains a secret key, because git, twine and downloads do not send the job's token. gh
  // omits the key when it believes that it is calling GitHub. That is safe, because only the job's user can
  // connect to gh's socket.
  http::Response answer(http::Request request, bool by_socket) const {
    const bool keyed = same_secret(std::string_view(request.path).substr(0, key.size()), key);
    if (!keyed && !by_socket) return site.answer(request);
    if (keyed) request.path.erase(0, key.size());
    if (keyed && request.path.starts_with(s3_path)) return answer_s3(grant, forge_server.publishing, request);
    return forge_server.answer(request, keyed && by_socket);
  }

  Grant grant;
  ForgeServer forge_server;
  std::string key = "/" + random_name(key_length);
  Site site{.token = make_token(), .signature = random_name(secret_length)};
  Uploads uploads{site};
  // Declared last, so that its threads end before the other members are destroyed.
  std::unique_ptr<agent::Tunnel> tunnel;
};

Access::Access() = default;
Access::~Access() = default;

Result<std::unique_ptr<Access>> Access::open(agent::Client& job, const std::string& directory, Grant grant,
                                             Publishing publishing) {
  std::unique_ptr<Access> access(new Access);
  access->server_ = std::make_unique<Server>(std::move(grant), std::move(publishing));
  auto& server = *access->server_;
  auto& site = server.site;
  add_artifact_service(site, server.uploads, server.grant);
  add_cache_service(site, server.uploads, server.grant);

  const auto serve = [&server](agent::Channel& channel, const agent::Listen& arrival,
                               const std::stop_token& stop) {
    const http::Peer peer{[&] { return channel.receive(); },
                          [&](std::string_view bytes) { return channel.send(bytes); }};
    http::serve_http(peer, stop,
                     [&](const http::Request& request) { return server.answer(request, arrival.by_socket); });
  };
  server.tunnel = TRY(agent::Tunnel::open(job, serve));
  const auto& address = server.tunnel->address();
  // No request can read these fields yet, because no client has the token, the key or the socket's name.
  site.origin = fmt::format("http://127.0.0.1:{}", address.port);
  server.forge_server.url = site.origin + server.key;
  access->redirects_ = {server.forge_server.url, directory};
  TRY(job.write_file(access->redirects_.gh_settings_file(), ServiceRedirects::gh_settings(address.socket)));

  access->token_ = site.token;
  access->variables_ = {
      {"ACTIONS_RUNTIME_TOKEN", site.token},
      {"ACTIONS_RESULTS_URL", site.origin + "/"},
      {"ACTIONS_CACHE_SERVICE_V2", "True"},
      // These two are for retired services. Setting them gives old clients a clear "not served" error.
      {"ACTIONS_RUNTIME_URL", site.origin + "/"},
      {"ACTIONS_CACHE_URL", site.origin + "/"},
  };
  if (!server.grant.cache_mode.empty()) access->variables_["ACTIONS_CACHE_MODE"] = server.grant.cache_mode;
  return access;
}

const ForgeServer& Access::forge_server() const { return server_->forge_server; }

}  // namespace wheelmill::forge
