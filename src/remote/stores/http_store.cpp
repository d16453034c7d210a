// A store on a plain HTTP server. Each value is one file in one directory, so WebDAV's MKCOL is not needed.
#include "base/encoding.hpp"
#include "remote/stores/requests.hpp"

namespace wheelmill::remote {
namespace {

class HttpStore final : public Store {
 public:
  // `base` has the directory's URL with a final slash, the login and the certificates.
  explicit HttpStore(http::Transfer base) : base_(std::move(base)) {}

  StoreResult<std::optional<Found>> get(const Strings& names, const std::stop_token& stop) override {
    for (size_t i = 0; i < names.size(); ++i) {
      auto answer = TRY(send("GET", names[i], "", {}, stop));
      if (answer.status == 200) return Found{i, std::move(answer.body)};
      if (answer.status != 404) return http_fault(answer);
    }
    return std::nullopt;
  }

  StoreResult<> put(const std::string& name, std::string value, const std::stop_token& stop) override {
    const auto answer = TRY(send("PUT", name, std::move(value), {}, stop));
    return is_success(answer) ? StoreResult<>{} : http_fault(answer);
  }

  StoreResult<Creation> create(const std::string& name, std::string value,
                               const std::stop_token& stop) override {
    const auto answer = TRY(send("PUT", name, std::move(value), {"If-None-Match: *"}, stop));
    if (is_success(answer)) return Creation::created;
    if (answer.status == 412) return Creation::exists;
    if (answer.status == 501) return Creation::unsupported;
    return http_fault(answer);
  }

 private:
  std::unexpected<Fault> http_fault(const http::Answer& answer) const {
    auto fault = fault_of(answer);
    // The login is the only header of `base_`.
    if (answer.status == 401 && base_.headers.empty())
      fault.error().message += "; WHEELMILL_REMOTE_TOKEN is empty or not set";
    return fault;
  }

  StoreResult<http::Answer> send(const char* method, const std::string& name, std::string body,
                                 const Strings& headers, const std::stop_token& stop) const {
    auto request = base_;
    request.method = method;
    request.url += name;
    request.headers.insert(request.headers.end(), headers.begin(), headers.end());
    // A caching proxy must not keep an old status, or the absence of an object.
    request.headers.emplace_back(body.empty() ? "Cache-Control: no-cache"
                                              : "Content-Type: application/octet-stream");
    request.body = std::move(body);
    request.stop = stop;
    return send_request(std::move(request));
  }

  http::Transfer base_;
};

}  // namespace

Result<std::unique_ptr<Store>> open_http_store(const std::string& url, const StringMap& variables) {
  http::Transfer base{.url = url.ends_with('/') ? url : url + "/",
                      .certificates = certificates_in(variables)};
  const auto user = TRY(header_variable(variables, "WHEELMILL_REMOTE_USER"));
  const auto token = TRY(header_variable(variables, "WHEELMILL_REMOTE_TOKEN"));
  if (!token.empty()) {
    base.headers.push_back(user.empty() ? "Authorization: Bearer " + token
                                        : "Authorization: Basic " + to_base64(user + ":" + token));
  }
  return std::make_unique<HttpStore>(std::move(base));
}

}  // namespace wheelmill::remote
