#include "http/http.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <memory>

#include "base/encoding.hpp"
#include "base/files.hpp"

namespace wheelmill::http {
namespace {

template <class View>
std::string string_of(const View& text) {
  return {text.data(), text.size()};
}

// Feeds Beast's parser: first until it has the request line and the headers, and later for the body.
class RequestReader {
 public:
  explicit RequestReader(const Peer& peer) : peer_(peer) {
    parser_.header_limit(max_header_bytes);
    parser_.body_limit(UINT64_MAX);
  }

  Result<Request> read_head() {
    while (!parser_.is_header_done()) TRY(parse_more());
    const auto target = string_of(parser_.get().target());
    const size_t mark = std::min(target.find('?'), target.size());
    Request request{.method = string_of(parser_.get().method_string()),
                    .path = from_percent_encoded(target.substr(0, mark))};
    for (const auto& field : parser_.get())
      request.headers[to_lower(string_of(field.name_string()))] = string_of(field.value());
    for (const auto pair : split(std::string_view(target).substr(std::min(mark + 1, target.size())), '&')) {
      if (pair.empty()) continue;
      const size_t sign = std::min(pair.find('='), pair.size());
      request.query[from_percent_encoded(pair.substr(0, sign))] =
          from_percent_encoded(replace_all(pair.substr(std::min(sign + 1, pair.size())), "+", " "));
    }
    parser_.eager(true);
    return request;
  }

  // Reads the part of the body that has not been read yet.
  Result<> read_body(const Sink& sink) {
    std::array<char, 65536> buffer;
    auto& space = parser_.get().body();
    while (!parser_.is_done()) {
      space = {.data = buffer.data(), .size = buffer.size()};
      TRY(parse_more());
      if (space.size < buffer.size()) TRY(sink({buffer.data(), buffer.size() - space.size}));
    }
    return {};
  }

 private:
  // The parser throws an exception if a header field reaches 64 KiB.
  static constexpr size_t max_header_bytes = 65000;

  Result<> parse_more() {
    namespace http = boost::beast::http;
    if (state_ == http::error::need_more || (!state_ && taken_ == input_.size())) {
      if (input_.size() - taken_ > max_header_bytes)
        return fail("the request is malformed: a line is too long");
      const auto piece = peer_.receive();
      if (!piece) return fail("the request is cut short");
      input_.erase(0, std::exchange(taken_, 0));
      input_ += *piece;
      state_ = {};
    }
    try {
      if (!state_ && taken_ < input_.size())
        taken_ += parser_.put(boost::asio::buffer(input_) + taken_, state_);
    } catch (const std::length_error&) {
      state_ = http::error::header_limit;  // The header limit does not apply to trailer fields.
    }
    if (state_ == http::error::need_buffer) state_ = {};
    if (!state_ || state_ == http::error::need_more) return {};
    return fail("the request is malformed: {}", state_.message());
  }

  const Peer& peer_;
  boost::beast::http::request_parser<boost::beast::http::buffer_body> parser_;
  boost::system::error_code state_;
  std::string input_;
  size_t taken_ = 0;
};

std::string reason_of(const Response& response) {
  if (response.reason.empty())
    return string_of(obsolete_reason(boost::beast::http::int_to_status(response.status)));
  auto reason = response.reason.substr(0, 1000);
  std::ranges::replace_if(reason, [](char c) { return c < ' ' || c > '~'; }, '?');
  return reason;
}

Result<> send_response(const Peer& peer, const Response& response, bool head_only) {
  const Sink send = [&](std::string_view bytes) -> Result<> {
    if (!peer.send(bytes)) return fail("the client has disconnected");
    return {};
  };
  const bool chunked = response.body && !response.size;
  auto head = fmt::format("HTTP/1.1 {} {}\r\nConnection: close\r\n", response.status, reason_of(response));
  head += chunked ? "Transfer-Encoding: chunked\r\n"
                  : fmt::format("Content-Length: {}\r\n", response.size.value_or(0));
  for (const auto& [name, value] : response.headers) head += fmt::format("{}: {}\r\n", name, value);
  TRY(send(head + "\r\n"));
  if (head_only || !response.body) return {};
  if (!chunked) return response.body(send);
  TRY(response.body([&](std::string_view piece) {
    return piece.empty() ? Result<>() : send(fmt::format("{:x}\r\n{}\r\n", piece.size(), piece));
  }));
  return send("0\r\n\r\n");
}

}  // namespace

Response text_response(int status, const std::string& content_type, std::string text) {
  const size_t size = text.size();
  return {status,
          {{"Content-Type", content_type}},
          [text = std::move(text)](const Sink& sink) { return sink(text); },
          size};
}

Result<Response> file_response(const std::string& content_type, const std::string& path) {
  const auto file = std::make_shared<Fd>(TRY(open_file(path, O_RDONLY)));
  struct stat status{};
  if (fstat(file->get(), &status) != 0) return fail_errno("read", path);
  return Response{.headers = {{"Content-Type", content_type}},
                  .body = [file](const Sink& sink) { return stream_file(file->get(), sink); },
                  .size = status.st_size};
}

Result<std::string> read_body(const Request& request, size_t limit) {
  std::string body;
  TRY(request.body([&](std::string_view piece) -> Result<> {
    if (body.size() + piece.size() > limit) return fail("the request is larger than {}", format_size(limit));
    body += piece;
    return {};
  }));
  return body;
}

Result<> stream_file(int file, const Sink& sink) {
  std::array<char, 65536> buffer;
  while (const size_t count = TRY(read_some(file, buffer))) TRY(sink({buffer.data(), count}));
  return {};
}

void serve_http(const Peer& peer, const std::stop_token& stop, const Handler& handler) {
  RequestReader reader(peer);
  auto request = reader.read_head();
  if (!request) {
    const auto refusal = text_response(400, "text/plain", request.error().message + "\n");
    best_effort(send_response(peer, refusal, false));
    return;
  }
  if (equal_ignoring_case(value_or(request->headers, "expect"), "100-continue")) {
    peer.send("HTTP/1.1 100 Continue\r\n\r\n");
  }
  request->body = [&](const Sink& sink) { return reader.read_body(sink); };
  request->stop = stop;
  const auto response = handler(*request);
  // Discard the rest of the body. Closing a socket with unread data resets the connection, and the client
  // would lose the response.
  best_effort(reader.read_body([](std::string_view /*piece*/) { return Result<>(); }));
  best_effort(send_response(peer, response, request->method == "HEAD"));
}

}  // namespace wheelmill::http
