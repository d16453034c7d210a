// Serves git's smart HTTP protocol by running `git http-backend`.
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <memory>

#include "base/process.hpp"
#include "forge/server/forge_server.hpp"

namespace wheelmill::forge {
namespace {

struct GitRequest {
  std::string address;  // "host/owner/name".
  std::string service;  // "git-upload-pack" or "git-receive-pack".
  bool is_discovery = false;
};

// `path` is the remote's URL without its scheme, followed by the protocol's own suffix.
std::optional<GitRequest> parse_git_request(std::string_view path, const StringMap& query) {
  constexpr std::string_view discovery_suffix = "/info/refs";
  GitRequest request{.is_discovery = path.ends_with(discovery_suffix)};
  request.service = request.is_discovery ? value_or(query, "service") : file_name(path);
  if (request.service != "git-upload-pack" && request.service != "git-receive-pack") return std::nullopt;
  path = path.substr(0, request.is_discovery ? path.size() - discovery_suffix.size() : path.rfind('/'));
  if (const size_t user = path.rfind('@'); user != std::string_view::npos) path.remove_prefix(user + 1);
  if (path.ends_with(".git")) path.remove_suffix(4);
  request.address = replace_all(path, "github.com:", "github.com/");
  return request;
}

// Parses a CGI program's output: headers, an empty line and the body.
Result<http::Response> cgi_response(Fd output) {
  std::array<char, 4096> start{};
  const auto count = pread(output.get(), start.data(), start.size(), 0);
  const std::string_view text(start.data(), std::max<ssize_t>(count, 0));
  const size_t end = text.find("\r\n\r\n");
  if (end == std::string_view::npos) return fail("git http-backend did not return a response");
  http::Response response;
  for (const auto line : split_lines(text.substr(0, end))) {
    const auto name = line.substr(0, line.find(':'));
    const auto value = trim(line.substr(line.find(':') + 1));
    if (name == "Status") response.status = static_cast<int>(parse_integer(value.substr(0, 3)).value_or(400));
    if (name == "Content-Type") response.headers.emplace(name, value);
  }
  lseek(output.get(), static_cast<off_t>(end + 4), SEEK_SET);
  response.body = [file = std::make_shared<Fd>(std::move(output))](const Sink& sink) {
    return http::stream_file(file->get(), sink);
  };
  return response;
}

Result<http::Response> run_git_backend(const store::Git& git, const GitRequest& asked,
                                       const http::Request& request) {
  const auto directory = TRY(TemporaryDirectory::create(parent_path(git.directory)));
  const auto input = TRY(open_file(directory.path() + "/in", O_RDWR | O_CREAT));
  auto output = TRY(open_file(directory.path() + "/out", O_RDWR | O_CREAT));
  const auto silence = TRY(open_file("/dev/null", O_WRONLY));
  TRY(request.body([&](std::string_view piece) { return write_all(input.get(), piece); }));
  // Checkouts are shallow, so pushes need receive.shallowUpdate. But with that setting, git 2.39 crashes on a
  // push that only deletes refs. Such a push ends with a flush packet ("0000") instead of a pack.
  std::array<char, 4> last{};
  const auto count =
      pread(input.get(), last.data(), last.size(), lseek(input.get(), 0, SEEK_END) - std::ssize(last));
  const bool holds_pack = count > 0 && std::string_view(last.data(), last.size()) != "0000";
  lseek(input.get(), 0, SEEK_SET);

  // HOME is not set, so that git reads none of the user's settings.
  const StringMap environment{
      {"PATH", environment_value("PATH")},
      {"GIT_CONFIG_NOSYSTEM", "1"},
      {"GIT_HTTP_EXPORT_ALL", "1"},
      {"GIT_PROJECT_ROOT", git.directory},
      {"GIT_PROTOCOL", value_or(request.headers, "git-protocol")},
      {"PATH_INFO", asked.is_discovery ? "/info/refs" : "/" + asked.service},
      {"QUERY_STRING", "service=" + asked.service},
      {"REQUEST_METHOD", request.method},
      {"CONTENT_TYPE", value_or(request.headers, "content-type")},
      {"HTTP_CONTENT_ENCODING", value_or(request.headers, "content-encoding")},
      {"REMOTE_USER", "runner"},
  };
  const Strings arguments{"git",
                          "-c",
                          holds_pack ? "receive.shallowUpdate=true" : "receive.shallowUpdate=false",
                          "-c",
                          "receive.autogc=false",
                          "-c",
                          "uploadpack.allowAnySHA1InWant=true",
                          "http-backend"};
  TRY(wait_for(TRY(spawn({arguments, environment}, {input.get(), output.get(), silence.get()}))));
  return cgi_response(std::move(output));
}

Result<http::Response> serve_git(const ForgeCall& call) {
  auto& remotes = call.server.publishing.remotes;
  const auto asked = parse_git_request(call.rest, call.request.query);
  if (!asked) return not_found();
  const bool push = asked->service == "git-receive-pack";
  if (!push && !remotes.has(asked->address)) {
    return http::text_response(404, "text/plain",
                               "in a run, `origin` can fetch only the run's own repository\n");
  }
  const auto git = TRY(remotes.at(asked->address));
  if (!push || asked->is_discovery) return run_git_backend(git, *asked, call.request);

  const auto before = TRY(list_refs(git));
  auto response = run_git_backend(git, *asked, call.request);
  if (TRY(list_refs(git)) != before) {
    remotes.count_change();
    call.server.publishing.on_note(fmt::format(
        "what was pushed to {} stayed on this machine, and is discarded when the run ends", asked->address));
  }
  return response;
}

}  // namespace

std::vector<ForgeRoute> git_routes() {
  return {{"GET", "/-/git/*", Needs::nothing, serve_git}, {"POST", "/-/git/*", Needs::nothing, serve_git}};
}

}  // namespace wheelmill::forge
