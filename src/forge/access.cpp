#include "forge/access.hpp"

#include "agent/tunnel.hpp"
#include "base/encoding.hpp"
#include "expr/json.hpp"
#include "forge/services.hpp"

namespace wheelmill::forge {
namespace {

constexpr size_t secret_length = 32;

std::string jwt_part(std::string_view bytes) {
  return replace_all(replace_all(replace_all(to_base64(bytes), "+", "-"), "/", "_"), "=", "");
}

// It has a JWT's shape because @actions/artifact reads the ids of the run and the job from its scope. The
// forge only compares it whole, so random bytes stand in for the signature.
std::string make_token() {
  const expr::Value header = expr::Object{{"typ", "JWT"}, {"alg", "HS256"}};
  const expr::Value claims =
      expr::Object{{"scp", fmt::format("Actions.Results:{}:{}", random_name(), random_name())}};
  return join({jwt_part(expr::to_json(header)), jwt_part(expr::to_json(claims)),
               jwt_part(random_name(secret_length))},
              ".");
}

}  // namespace

struct Access::Server {
  explicit Server(Grant granted) : grant(std::move(granted)) {}

  Grant grant;
  Site site{.token = make_token(), .signature = random_name(secret_length)};
  Uploads uploads{site};
  std::unique_ptr<agent::Tunnel> tunnel;  // Last, so that its threads end first.
};

Access::Access() = default;
Access::~Access() = default;

Result<std::unique_ptr<Access>> Access::open(agent::Client& job, Grant grant) {
  std::unique_ptr<Access> access(new Access);
  access->server_ = std::make_unique<Server>(std::move(grant));
  auto& server = *access->server_;
  auto& site = server.site;
  add_artifact_service(site, server.uploads, server.grant);
  add_cache_service(site, server.uploads, server.grant);

  server.tunnel = TRY(agent::Tunnel::open(job, [&site](agent::Channel& channel, const std::stop_token& stop) {
    serve_http(channel, stop, [&](const Request& request) { return site.answer(request); });
  }));
  // No request can read this yet, since nobody has the token.
  site.origin = fmt::format("http://127.0.0.1:{}", server.tunnel->port());

  access->token_ = site.token;
  access->variables_ = {
      {"ACTIONS_RUNTIME_TOKEN", site.token},
      {"ACTIONS_RESULTS_URL", site.origin + "/"},
      {"ACTIONS_CACHE_SERVICE_V2", "True"},
      // Of the retired services. Their clients are then told that wheelmill does not serve them.
      {"ACTIONS_RUNTIME_URL", site.origin + "/"},
      {"ACTIONS_CACHE_URL", site.origin + "/"},
  };
  if (!server.grant.cache_mode.empty()) access->variables_["ACTIONS_CACHE_MODE"] = server.grant.cache_mode;
  return access;
}

StringMap proxy_exemption(const StringMap& environment) {
  const auto in_either_case = [&](std::string_view name) {
    const auto upper = value_or(environment, name);
    return upper.empty() ? value_or(environment, to_lower(name)) : upper;
  };
  if ((in_either_case("HTTPS_PROXY") + in_either_case("ALL_PROXY") + in_either_case("HTTP_PROXY")).empty())
    return {};
  const auto exempt = in_either_case("NO_PROXY");
  return {{"NO_PROXY", exempt.empty() ? "127.0.0.1" : exempt + ",127.0.0.1"}};
}

}  // namespace wheelmill::forge
