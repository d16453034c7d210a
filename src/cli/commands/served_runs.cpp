#include "cli/commands/served_runs.hpp"

#include <algorithm>

#include "app/runs/past_run.hpp"
#include "cli/options/wheel_sources.hpp"
#include "cli/terminal/output.hpp"
#include "index/peer_identity.hpp"
#include "report/html/history_page.hpp"

namespace wheelmill::cli {
namespace {

constexpr std::string_view runs_route = "/runs/";

http::Response error_page(int status, const Error& error) {
  return http::text_response(status, "text/plain; charset=utf-8", render(error));
}

http::Response streamed_page(http::Source page) {
  const auto body = [page = std::move(page)](const Sink& sink) {
    bool client_has_gone = false;
    auto written = page([&](std::string_view piece) {
      auto sent = sink(piece);
      client_has_gone = !sent;
      return sent;
    });
    if (!written && !client_has_gone) print_warning(written.error());
    return written;
  };
  return {.headers = {{"Content-Type", "text/html; charset=utf-8"}}, .body = body};
}

http::Response history_response(const http::Request& request) {
  const size_t limit = std::max<int64_t>(parse_integer(value_or(request.query, "limit")).value_or(200), 1);
  auto runs = app::listed_runs(limit + 1);
  if (!runs) return error_page(503, runs.error());
  const bool has_older = runs->size() > limit;
  if (has_older) runs->pop_back();
  return streamed_page([runs = *std::move(runs), has_older](const Sink& sink) {
    return report::write_history_page(runs, has_older, sink);
  });
}

http::Response report_response(const std::string& id) {
  auto opened = app::open_run(id);
  if (!opened) return error_page(404, opened.error());
  const auto run = std::make_shared<app::OpenRun>(*std::move(opened));
  return streamed_page([run](const Sink& sink) { return app::write_report(*run, true, sink); });
}

http::Response route_runs(const http::Request& request) {
  if (request.method != "GET" && request.method != "HEAD") {
    auto response = error_page(405, {"runs can only be read"});
    response.headers["Allow"] = "GET, HEAD";
    return response;
  }
  // The pages' relative links need the final slash.
  if (!request.path.starts_with(runs_route)) return {.status = 301, .headers = {{"Location", "runs/"}}};
  const auto id = request.path.substr(runs_route.size());
  return id.empty() ? history_response(request) : report_response(id);
}

}  // namespace

Result<RunsAudience::Who> parse_audience(std::string_view text) {
  if (text == "me") return RunsAudience::Who::me;
  if (text == "anyone") return RunsAudience::Who::anyone;
  if (text == "nobody") return RunsAudience::Who::nobody;
  return fail("invalid --runs-for \"{}\": expected me, anyone or nobody", text);
}

Result<> admit(const RunsAudience& audience, const http::Request& request, const Fd& connection) {
  if (audience.who == RunsAudience::Who::nobody) return fail("this server shows no runs");
  const bool is_forwarded =
      request.headers.contains("forwarded") || request.headers.contains("x-forwarded-for");
  if (audience.who == RunsAudience::Who::me && (is_forwarded || !index::comes_from_this_user(connection))) {
    return fail("runs are shown only to the user who started this server, on its machine")
        .help("connect through `ssh -L`, or start the server with --runs-for anyone");
  }
  if (!index::names_this_machine(value_or(request.headers, "host"), connection, audience.host_names))
    return fail("runs are not shown under this host name")
        .help("`wheelmill serve --allow-host NAME` adds one");
  return {};
}

bool is_for_runs(const http::Request& request) { return (request.path + "/").starts_with(runs_route); }

http::Response respond_with_runs(const RunsAudience& audience, const http::Request& request,
                                 const Fd& connection) {
  const auto admitted = admit(audience, request, connection);
  auto response = admitted ? route_runs(request) : error_page(403, admitted.error());
  response.headers.insert({{"Cache-Control", "no-store"},
                           {"Cross-Origin-Resource-Policy", "same-origin"},
                           {"X-Content-Type-Options", "nosniff"},
                           {"X-Frame-Options", "DENY"}});
  return response;
}

}  // namespace wheelmill::cli
