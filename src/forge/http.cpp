#include "forge/http.hpp"

#include <fcntl.h>
#include <http_parser.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <memory>

#include "base/encoding.hpp"
#include "base/files.hpp"

namespace wheelmill::forge {
namespace {

// Turns http_parser's callbacks into calls that wait for the head, and then for the body. The parser bounds
// the head's size.
class RequestReader {
 public:
  explicit RequestReader(const Peer& peer) : peer_(peer) {
    http_parser_init(&parser_, HTTP_REQUEST);
    parser_.data = this;
    settings_.on_url = on_text<&RequestReader::target_>;
    settings_.on_header_field = [](http_parser* parser, const char* text, size_t size) {
      self(parser).end_header();
      return on_text<&RequestReader::name_>(parser, text, size);
    };
    settings_.on_header_value = [](http_parser* parser, const char* text, size_t size) {
      self(parser).in_value_ = true;
      return on_text<&RequestReader::value_>(parser, text, size);
    };
    settings_.on_headers_complete = [](http_parser* parser) {
      self(parser).end_header();
      self(parser).head_over_ = true;
      return 0;
    };
    settings_.on_body = on_text<&RequestReader::body_>;
    settings_.on_message_complete = [](http_parser* parser) {
      self(parser).over_ = true;
      http_parser_pause(parser, 1);
      return 0;
    };
  }

  Result<Request> read_head() {
    while (!head_over_) TRY(parse_more());
    const size_t mark = std::min(target_.find('?'), target_.size());
    Request request{.method = http_method_str(static_cast<http_method>(parser_.method)),
                    .path = percent_decoded(target_.substr(0, mark)),
                    .headers = headers_};
    for (const auto pair : split(std::string_view(target_).substr(std::min(mark + 1, target_.size())), '&')) {
      const size_t sign = pair.find('=');
      if (sign == std::string_view::npos) continue;
      request.query[percent_decoded(pair.substr(0, sign))] =
          percent_decoded(replace_all(pair.substr(sign + 1), "+", " "));
    }
    return request;
  }

  // What is left of it.
  Result<> read_body(const Sink& sink) {
    while (true) {
      if (!body_.empty()) TRY(sink(std::exchange(body_, {})));
      if (over_) return {};
      TRY(parse_more());
    }
  }

 private:
  static RequestReader& self(http_parser* parser) { return *static_cast<RequestReader*>(parser->data); }

  template <std::string RequestReader::* Member>
  static int on_text(http_parser* parser, const char* text, size_t size) {
    (self(parser).*Member).append(text, size);
    return 0;
  }

  void end_header() {
    if (!std::exchange(in_value_, false)) return;
    headers_[to_lower(name_)] = trim(value_);
    name_.clear();
    value_.clear();
  }

  Result<> parse_more() {
    if (parser_.http_errno == HPE_OK) {
      const auto piece = peer_.receive();
      if (!piece) return fail("the request is cut short");
      http_parser_execute(&parser_, &settings_, piece->data(), piece->size());
    }
    if (over_ || parser_.http_errno == HPE_OK) return {};
    return fail("the request is malformed: {}", http_errno_description(HTTP_PARSER_ERRNO(&parser_)));
  }

  const Peer& peer_;
  http_parser parser_{};
  http_parser_settings settings_{};
  std::string target_;
  std::string name_;
  std::string value_;
  StringMap headers_;
  std::string body_;
  bool in_value_ = false;
  bool head_over_ = false;
  bool over_ = false;
};

std::string reason_of(const Response& response) {
  if (response.reason.empty()) return http_status_str(static_cast<http_status>(response.status));
  auto reason = response.reason.substr(0, 1000);
  std::ranges::replace_if(reason, [](char c) { return c < ' ' || c > '~'; }, '?');
  return reason;
}

Result<> send_response(const Peer& peer, const Response& response, bool head_only) {
  const Sink send = [&](std::string_view bytes) -> Result<> {
    if (!peer.send(bytes)) return fail("the client has gone");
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

std::string percent_decoded(std::string_view text) {
  std::string bytes;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto digits = text.substr(i + 1, 2);
    uint8_t byte = 0;
    const bool escape = text[i] == '%' && digits.size() == 2 &&
                        std::from_chars(digits.begin(), digits.end(), byte, 16).ptr == digits.end();
    bytes += escape ? static_cast<char>(byte) : text[i];
    if (escape) i += 2;
  }
  return bytes;
}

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
                  .body = [file](const Sink& sink) { return pour_file(file->get(), sink); },
                  .size = status.st_size};
}

Result<std::string> read_body(const Request& request, size_t limit) {
  std::string body;
  TRY(request.body([&](std::string_view piece) -> Result<> {
    if (body.size() + piece.size() > limit) return fail("the request is over {}", format_size(limit));
    body += piece;
    return {};
  }));
  return body;
}

Result<> pour_file(int file, const Sink& sink) {
  std::array<char, 65536> buffer;
  while (const size_t count = TRY(read_some(file, buffer))) TRY(sink({buffer.data(), count}));
  return {};
}

std::string encode_path(std::string_view path) { return replace_all(to_percent_encoded(path), "%2F", "/"); }

void serve_http(agent::Channel& channel, const std::stop_token& stop, const Handler& handler) {
  serve_http(
      Peer{[&] { return channel.receive(); }, [&](std::string_view bytes) { return channel.send(bytes); }},
      stop, handler);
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
  // A socket that is closed with unread data is reset, and the client would lose the response.
  best_effort(reader.read_body([](std::string_view /*piece*/) { return Result<>(); }));
  best_effort(send_response(peer, response, request->method == "HEAD"));
}

}  // namespace wheelmill::forge
