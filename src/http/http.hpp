// HTTP/1.1 over a channel: one request a connection, with both bodies streamed.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "base/sink.hpp"
#include "base/text.hpp"

namespace wheelmill::http {

// Gives a whole stream to a sink.
using Source = std::function<Result<>(const Sink&)>;

struct Request {
  std::string method;
  std::string path;  // Decoded, as the query is.
  StringMap query;
  StringMap headers;  // Names are in lower case.
  Source body;        // Can be read once.
  std::stop_token stop;
};

struct Response {
  int status = 200;
  StringMap headers;
  Source body;                   // If it fails, the client sees a body that is cut short.
  std::optional<uint64_t> size;  // Of the body, where it is known beforehand.
  std::string reason;            // In place of the status's usual words.
};

Response text_response(int status, const std::string& content_type, std::string text);
Result<Response> file_response(const std::string& content_type, const std::string& path);

// A whole body, which may be at most `limit` bytes long.
Result<std::string> read_body(const Request& request, size_t limit);
// Each piece of an open file.
Result<> pour_file(int file, const Sink& sink);

// Percent-encodes all but its slashes.
std::string encode_path(std::string_view path);

// One connection. `receive` gives nothing after its end, and `send` false once the client has gone.
struct Peer {
  std::function<std::optional<std::string>()> receive;
  std::function<bool(std::string_view)> send;
};

using Handler = std::function<Response(const Request&)>;

// Reads one request, and sends the handler's response.
void serve_http(const Peer& peer, const std::stop_token& stop, const Handler& handler);

}  // namespace wheelmill::http
