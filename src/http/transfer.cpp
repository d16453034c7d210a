#include "http/transfer.hpp"

#include <curl/curl.h>
#include <dlfcn.h>

#include <array>
#include <cstdio>
#include <memory>

#include "base/files.hpp"

namespace wheelmill::http {
namespace {

constexpr size_t largest_answer = size_t{256} << 20;

// libcurl is loaded on first use. It depends on about thirty libraries, and loading them would slow the start
// of every command.
void* load_libcurl() {
  // Debian's and Ubuntu's git needs the second build, so many container images have only that one.
  for (const char* name : {"libcurl.so.4", "libcurl-gnutls.so.4"}) {
    if (void* library = dlopen(name, RTLD_NOW | RTLD_LOCAL)) return library;
  }
  return nullptr;
}

struct Curl {
  void* library = load_libcurl();

  template <class Function>
  Function* find(const char* name) const {
    return library == nullptr ? nullptr : reinterpret_cast<Function*>(dlsym(library, name));
  }

  // Before version 7.84, this call is not safe to leave to the first of several threads.
  bool is_ready = library != nullptr &&
                  find<decltype(curl_global_init)>("curl_global_init")(CURL_GLOBAL_DEFAULT) == CURLE_OK;
  decltype(&curl_easy_init) init = find<decltype(curl_easy_init)>("curl_easy_init");
  decltype(&curl_easy_setopt) set = find<decltype(curl_easy_setopt)>("curl_easy_setopt");
  decltype(&curl_easy_perform) perform = find<decltype(curl_easy_perform)>("curl_easy_perform");
  decltype(&curl_easy_cleanup) cleanup = find<decltype(curl_easy_cleanup)>("curl_easy_cleanup");
  decltype(&curl_slist_append) append = find<decltype(curl_slist_append)>("curl_slist_append");
  decltype(&curl_slist_free_all) free_list = find<decltype(curl_slist_free_all)>("curl_slist_free_all");
};

struct Receiver {
  const Transfer& request;
  Answer answer;

  static size_t on_header(char* text, size_t /*one*/, size_t size, void* self) {
    take_header_line({text, size}, static_cast<Receiver*>(self)->answer);
    return size;
  }

  static size_t on_body(char* text, size_t /*one*/, size_t size, void* self) {
    auto& [request, answer] = *static_cast<Receiver*>(self);
    if (request.sink && answer.status == 200) {
      request.sink({text, size});
      return size;
    }
    answer.body.append(text, size);
    return answer.body.size() > largest_answer ? 0 : size;
  }

  static int on_progress(void* self, curl_off_t /*to_receive*/, curl_off_t /*received*/,
                         curl_off_t /*to_send*/, curl_off_t /*sent*/) {
    return static_cast<Receiver*>(self)->request.stop.stop_requested() ? 1 : 0;
  }
};

bool is_permanent_failure(CURLcode code) {
  return code == CURLE_UNSUPPORTED_PROTOCOL || code == CURLE_URL_MALFORMAT ||
         code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE ||
         code == CURLE_TOO_MANY_REDIRECTS || code == CURLE_READ_ERROR || code == CURLE_WRITE_ERROR;
}

}  // namespace

Result<Answer> transfer(const Transfer& request) {
  static const Curl curl;
  if (!curl.is_ready) return fail("cannot load libcurl.so.4").help("install your system's libcurl");
  const std::unique_ptr<CURL, decltype(curl.cleanup)> handle(curl.init(), curl.cleanup);
  if (!handle) return fail("cannot start libcurl");
  const auto set = [&](CURLoption option, auto value) { curl.set(handle.get(), option, value); };

  std::unique_ptr<curl_slist, decltype(curl.free_list)> headers(nullptr, curl.free_list);
  for (const auto& header : request.headers) headers.reset(curl.append(headers.release(), header.c_str()));
  Receiver receiver{request};
  std::array<char, CURL_ERROR_SIZE> problem{};
  set(CURLOPT_URL, request.url.c_str());
  set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
  set(CURLOPT_HTTPHEADER, headers.get());
  set(CURLOPT_HEADERFUNCTION, &Receiver::on_header);
  set(CURLOPT_HEADERDATA, &receiver);
  set(CURLOPT_WRITEFUNCTION, &Receiver::on_body);
  set(CURLOPT_WRITEDATA, &receiver);
  set(CURLOPT_ERRORBUFFER, problem.data());
  set(CURLOPT_XFERINFOFUNCTION, &Receiver::on_progress);
  set(CURLOPT_XFERINFODATA, &receiver);
  set(CURLOPT_NOPROGRESS, 0L);
  set(CURLOPT_NOSIGNAL, 1L);
  if (!request.certificates.empty()) set(CURLOPT_CAINFO, request.certificates.c_str());
  // Plain HTTP bypasses any proxy, because the proxy would see the token.
  if (origin_of(request.url).starts_with("http://")) set(CURLOPT_PROXY, "");
  set(CURLOPT_FOLLOWLOCATION, request.limits.follows_redirects ? 1L : 0L);
  set(CURLOPT_MAXREDIRS, 5L);
  set(CURLOPT_POSTREDIR, long{CURL_REDIR_POST_ALL});
  set(CURLOPT_CONNECTTIMEOUT, request.limits.connect_seconds);
  set(CURLOPT_LOW_SPEED_LIMIT, request.limits.slow_bytes_per_second);
  set(CURLOPT_LOW_SPEED_TIME, request.limits.slow_seconds);

  const auto close = [](FILE* open) { std::fclose(open); };
  const std::unique_ptr<FILE, decltype(close)> file(
      request.file.empty() ? nullptr : std::fopen(request.file.c_str(), "rbe"));
  if (!request.file.empty()) {
    const auto info = file ? file_info(request.file) : std::nullopt;
    if (!info) return fail_errno("read", request.file);
    set(CURLOPT_POST, 1L);
    set(CURLOPT_READDATA, file.get());
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(info->size));
  } else if (!request.body.empty()) {
    set(CURLOPT_POSTFIELDS, request.body.c_str());
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
  }

  const CURLcode code = curl.perform(handle.get());
  if (code == CURLE_OK) return std::move(receiver.answer);
  if (is_permanent_failure(code)) return fail("cannot reach {}: {}", origin_of(request.url), problem.data());
  return Answer{.body = problem.data(), .timed_out = code == CURLE_OPERATION_TIMEDOUT};
}

}  // namespace wheelmill::http
