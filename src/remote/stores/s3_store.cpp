// A store in a bucket of S3, or of a server that is compatible with S3.
//
// The credentials come only from environment variables. No profile is read, and no metadata service is asked.
#include <algorithm>
#include <cctype>

#include "base/files.hpp"
#include "http/http.hpp"
#include "remote/stores/aws_signature.hpp"
#include "remote/stores/requests.hpp"

namespace wheelmill::remote {
namespace {

// Only the code of an error is shown, because the rest of the document can repeat the credentials.
std::string s3_error_code(const http::Answer& answer) {
  constexpr std::string_view tag = "<Code>";
  const size_t start = answer.body.find(tag);
  if (start == std::string::npos) return "";
  const auto rest = answer.body.substr(start + tag.size(), 60);
  return {rest.begin(), std::ranges::find_if_not(rest, [](unsigned char c) { return std::isalnum(c) != 0; })};
}

class S3Store final : public Store {
 public:
  // `directory` is the encoded path of the prefix, with a slash at both ends.
  S3Store(std::string origin, std::string directory, AwsCredentials credentials, std::string certificates)
      : origin_(std::move(origin)),
        directory_(std::move(directory)),
        credentials_(std::move(credentials)),
        certificates_(std::move(certificates)) {}

  StoreResult<std::optional<Found>> get(const Strings& names, const std::stop_token& stop) override {
    for (size_t i = 0; i < names.size(); ++i) {
      auto answer = TRY(send("GET", names[i], "", {}, stop));
      if (answer.status == 200) return Found{i, std::move(answer.body)};
      // Without the permission s3:ListBucket, S3 says "access denied" for an object that does not exist.
      const auto code = s3_error_code(answer);
      if (code != "AccessDenied" && (answer.status != 404 || code == "NoSuchBucket")) return s3_fault(answer);
    }
    return std::nullopt;
  }

  StoreResult<> put(const std::string& name, std::string value, const std::stop_token& stop) override {
    const auto answer = TRY(send("PUT", name, std::move(value), {}, stop));
    return is_success(answer) ? StoreResult<>{} : s3_fault(answer);
  }

  StoreResult<Creation> create(const std::string& name, std::string value,
                               const std::stop_token& stop) override {
    const auto answer = TRY(send("PUT", name, std::move(value), {{"if-none-match", "*"}}, stop));
    if (is_success(answer)) return Creation::created;
    // 409 means that another conditional write of this name is in progress.
    if (answer.status == 412 || answer.status == 409) return Creation::exists;
    if (answer.status == 501) return Creation::unsupported;
    return s3_fault(answer);
  }

 private:
  std::unexpected<Fault> s3_fault(const http::Answer& answer) const {
    const auto code = s3_error_code(answer);
    auto fault = fault_of(answer, code).error();
    if (code == "RequestTimeout") fault.kind = Fault::Kind::error;
    if (code == "EntityTooLarge") fault.kind = Fault::Kind::too_large;
    if (code == "PermanentRedirect" || code == "AuthorizationHeaderMalformed")
      fault.message += "; set AWS_REGION to the bucket's region";
    if (answer.status == 403 && credentials_.access_key.empty())
      fault.message += "; AWS_ACCESS_KEY_ID is empty or not set";
    return std::unexpected(std::move(fault));
  }

  StoreResult<http::Answer> send(const char* method, const std::string& name, std::string body,
                                 StringMap headers, const std::stop_token& stop) const {
    const auto path = directory_ + name;
    headers["host"] = origin_.substr(origin_.find("://") + 3);
    if (!body.empty()) headers["content-type"] = "application/octet-stream";
    if (!credentials_.access_key.empty())
      headers = signed_headers({method, path, headers, body}, credentials_, std::time(nullptr));
    http::Transfer request{.method = method,
                           .url = origin_ + path,
                           .body = std::move(body),
                           .certificates = certificates_,
                           .stop = stop};
    for (const auto& [header, value] : headers)
      request.headers.push_back(fmt::format("{}: {}", header, value));
    return send_request(std::move(request));
  }

  std::string origin_;
  std::string directory_;
  AwsCredentials credentials_;
  std::string certificates_;
};

// Returns the value of the first variable that has one.
Result<std::string> first_variable(const StringMap& variables, const char* name, const char* other_name) {
  auto value = TRY(header_variable(variables, name));
  return value.empty() ? header_variable(variables, other_name) : value;
}

Result<AwsCredentials> aws_credentials_in(const StringMap& variables) {
  AwsCredentials credentials{TRY(header_variable(variables, "AWS_ACCESS_KEY_ID"))};
  credentials.secret_key = TRY(header_variable(variables, "AWS_SECRET_ACCESS_KEY"));
  credentials.session_token = TRY(header_variable(variables, "AWS_SESSION_TOKEN"));
  credentials.region = TRY(first_variable(variables, "AWS_REGION", "AWS_DEFAULT_REGION"));
  if (credentials.region.empty()) credentials.region = "us-east-1";
  if (credentials.access_key.empty() != credentials.secret_key.empty())
    return fail("AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY must be set together");
  return credentials;
}

}  // namespace

Result<std::unique_ptr<Store>> open_s3_store(const std::string& url, const StringMap& variables) {
  auto credentials = TRY(aws_credentials_in(variables));
  const std::string bucket(split(url, '/')[2]);
  auto path = url.substr(std::string_view("s3://").size());
  auto endpoint = TRY(first_variable(variables, "AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"));
  if (endpoint.empty()) {
    // AWS prefers the bucket in the host's name, but its certificate does not cover a name with dots.
    const bool is_in_host = !bucket.contains('.');
    if (is_in_host) path.erase(0, bucket.size());
    endpoint = fmt::format("https://{}s3.{}.amazonaws.com{}", is_in_host ? bucket + "." : "",
                           credentials.region, credentials.region.starts_with("cn-") ? ".cn" : "");
  }
  if (!endpoint.starts_with("http") || !check_store_url(endpoint))
    return fail("the S3 endpoint must be an http:// or https:// URL without a login or a query");

  auto origin = http::origin_of(endpoint);
  auto directory =
      http::encode_path(normal_path(fmt::format("/{}/{}", endpoint.substr(origin.size()), path)));
  if (!directory.ends_with('/')) directory += '/';
  return std::make_unique<S3Store>(std::move(origin), std::move(directory), std::move(credentials),
                                   value_or(variables, "AWS_CA_BUNDLE", certificates_in(variables)));
}

}  // namespace wheelmill::remote
