#include "http/http.hpp"

#include "support/support.hpp"

namespace wheelmill::http {
namespace {

// Sends `bytes` in pieces of `step` bytes to a handler that echoes the request, and returns the response.
std::string echo_of(std::string_view bytes, size_t step = 4096) {
  std::string answer;
  const Peer peer{[&]() -> std::optional<std::string> {
                    if (bytes.empty()) return std::nullopt;
                    std::string piece(bytes.substr(0, step));
                    bytes.remove_prefix(piece.size());
                    return piece;
                  },
                  [&](std::string_view piece) { return answer += piece, true; }};
  serve_http(peer, {}, [](const Request& request) {
    const auto body = read_body(request, 1 << 20);
    if (!body) return text_response(400, "text/plain", body.error().message);
    return text_response(200, "text/plain",
                         join({request.method, request.path, value_or(request.headers, "x-a"), *body}, "|"));
  });
  return answer;
}

RC_GTEST_PROP(Http, ParsesARequestThatArrivesInAnyPieces, (const Strings& pieces, bool chunked)) {
  const auto body = join(pieces, "");
  std::string request = "PUT /a%20b HTTP/1.1\r\nX-A:  one \r\n";
  if (chunked) {
    request += "Transfer-Encoding: chunked\r\n\r\n";
    for (const auto& piece : pieces) {
      if (!piece.empty()) request += fmt::format("{:x}\r\n{}\r\n", piece.size(), piece);
    }
    request += "0\r\n\r\n";
  } else {
    request += fmt::format("Content-Length: {}\r\n\r\n{}", body.size(), body);
  }
  const auto step = *rc::gen::inRange<size_t>(1, 200);
  RC_ASSERT(echo_of(request, step).ends_with("\r\n\r\nPUT|/a b|one|" + body));
  request.resize(*rc::gen::inRange<size_t>(0, request.size()));
  RC_ASSERT(echo_of(request, step).ends_with("cut short") || echo_of(request, step).ends_with("cut short\n"));
}

TEST(Http, ReadsABodyThatArrivesInOneLargePiece) {
  const std::string body(300'000, 'b');
  EXPECT_TRUE(
      echo_of("PUT / HTTP/1.1\r\nContent-Length: 300000\r\n\r\n" + body, 1 << 20).ends_with("|" + body));
}

TEST(Http, RefusesEndlessLines) {
  const std::string endless(100'000, 'a');
  const std::string chunked = "PUT / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n";
  for (const auto& start : Strings{"GET /", "GET / HTTP/1.1\r\nA: ", chunked + "1;", chunked + "0\r\nA: "}) {
    EXPECT_THAT(echo_of(start + endless + "\r\n\r\n"), testing::HasSubstr("is malformed")) << start;
    EXPECT_THAT(echo_of(start + endless + "\r\n\r\n", 1 << 20), testing::StartsWith("HTTP/1.1 ")) << start;
  }
}

}  // namespace
}  // namespace wheelmill::http
