#include "remote/stores/aws_signature.hpp"

#include <array>

#include "hash/sha256.hpp"

namespace wheelmill::remote {
namespace {

std::string sha256_hex(std::string_view bytes) { return hash::Sha256().add(bytes).hex(); }

// Such as "20130524T000000Z".
std::string aws_time(std::time_t time) {
  std::tm parts{};
  gmtime_r(&time, &parts);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%Y%m%dT%H%M%SZ", &parts)};
}

}  // namespace

StringMap signed_headers(const AwsRequest& request, const AwsCredentials& credentials, std::time_t now) {
  auto headers = request.headers;
  const auto& time = headers["x-amz-date"] = aws_time(now);
  const auto& body_hash = headers["x-amz-content-sha256"] = sha256_hex(request.body);
  if (!credentials.session_token.empty()) headers["x-amz-security-token"] = credentials.session_token;

  Strings names;
  std::string lines;
  for (const auto& [name, value] : headers) {
    names.push_back(name);
    lines += fmt::format("{}:{}\n", name, value);
  }
  const auto canonical = join({request.method, request.path, "", lines, join(names, ";"), body_hash}, "\n");

  const Strings scope{time.substr(0, 8), credentials.region, "s3", "aws4_request"};
  auto key = "AWS4" + credentials.secret_key;
  for (const auto& part : scope) key = hash::hmac(key, part);
  const auto signature =
      hash::hmac(key, join({"AWS4-HMAC-SHA256", time, join(scope, "/"), sha256_hex(canonical)}, "\n"));
  headers["authorization"] =
      fmt::format("AWS4-HMAC-SHA256 Credential={}/{}, SignedHeaders={}, Signature={}", credentials.access_key,
                  join(scope, "/"), join(names, ";"), hash::to_hex(signature));
  return headers;
}

}  // namespace wheelmill::remote
