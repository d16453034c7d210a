// The server side of HTTP/1.1, with one request per connection.
//
// It works over any byte stream, because a job's requests arrive through the agent and not on a socket.
// Request and response bodies are streamed, because a wheel can be larger than the available memory.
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

// Sends a whole stream to a sink.
using Source = std::function<Result<>(const Sink&)>;

struct Request {
  std::string method;
  std::string path;  // The path and the query are already percent-decoded.
  StringMap query;
  StringMap headers;  // Names are in lower case.
  Source body;        // Can be read only once.
  std::stop_token stop;
};

struct Response {
  int status = 200;
  StringMap headers;
  Source body;                   // If it fails, the client gets a truncated body.
  std::optional<uint64_t> size;  // The size of the body, if it is known in advance.
  std::string reason;            // If set, replaces the standard reason phrase.
};

Response text_response(int status, const std::string& content_type, std::string text);
Result<Response> file_response(const std::string& content_type, const std::string& path);

// Reads the whole body. Fails if it is longer than `limit` bytes.
Result<std::string> read_body(const Request& request, size_t limit);
// Sends the rest of an open file to `sink`, piece by piece.
Result<> stream_file(int file, const Sink& sink);

// Percent-encodes a path, but keeps its slashes.
std::string encode_path(std::string_view path);

// One connection. `receive` returns nothing at the end of the input. `send` returns false after the client
// has disconnected.
struct Peer {
  std::function<std::optional<std::string>()> receive;
  std::function<bool(std::string_view)> send;
};

using Handler = std::function<Response(const Request&)>;

// Reads one request, and sends the handler's response.
void serve_http(const Peer& peer, const std::stop_token& stop, const Handler& handler);

}  // namespace wheelmill::http
