#include "index/routes.hpp"

#include <array>

#include "base/numbers.hpp"
#include "index/pages.hpp"
#include "wheel/packaging/package.hpp"
#include "wheel/packaging/scanning.hpp"

namespace wheelmill::index {
namespace {

using http::Response;

constexpr const char* html_type = "text/html; charset=utf-8";

Response error_page(int status, const std::string& message) {
  return http::text_response(status, "text/plain; charset=utf-8", message + "\n");
}

struct PageType {
  std::string_view name;
  PageFormat format;
};

// The first type wins a tie, so a client that accepts anything gets HTML, which every client can read.
constexpr std::array page_types{PageType{"text/html", PageFormat::html},
                                PageType{"application/vnd.pypi.simple.v1+json", PageFormat::json},
                                PageType{"application/vnd.pypi.simple.v1+html", PageFormat::html}};

// Finds the most specific media range in `accept` that matches `type`. Returns its q value and its
// specificity.
std::pair<double, int> acceptance(std::string_view accept, std::string_view type) {
  std::pair<double, int> found{0, 0};
  for (const auto range : split(accept, ',')) {
    const auto parts = split(range, ';');
    if (parts.empty()) continue;
    const auto name = replace_all(to_lower(trim(parts.front())), ".latest+", ".v1+");
    const bool family = name.ends_with("/*") && type.starts_with(name.substr(0, name.size() - 1));
    const int exactness = name == type ? 3 : family ? 2 : name == "*/*" ? 1 : 0;
    if (exactness <= found.second) continue;
    found = {1, exactness};
    for (auto parameter : parts) {
      parameter = trim(parameter);
      if (wheel::take_prefix(parameter, "q="))
        found.first = take_number<double>(parameter).value_or(found.first);
    }
  }
  return found;
}

Response negotiated_page(const http::Request& request, const std::function<std::string(PageFormat)>& page) {
  const auto accept = value_or(request.query, "format", value_or(request.headers, "accept"));
  const PageType* best = nullptr;
  std::pair<double, int> best_acceptance{0, 3};
  for (const auto& type : page_types) {
    const auto offered = acceptance(accept.empty() ? "*/*" : accept, type.name);
    if (offered <= best_acceptance) continue;
    best = &type;
    best_acceptance = offered;
  }
  if (best == nullptr)
    return error_page(406, "this page is available only as text/html or application/vnd.pypi.simple.v1+json");
  auto response = http::text_response(200, best == page_types.data() ? html_type : std::string(best->name),
                                      page(best->format));
  response.headers["Vary"] = "Accept";
  return response;
}

Result<Response> file_or_metadata(const Catalog& catalog, const http::Request& request,
                                  std::string_view name) {
  const bool metadata = name.ends_with(".whl.metadata");
  const auto found = catalog.files.find(metadata ? name.substr(0, name.rfind('.')) : name);
  if (found == catalog.files.end()) return error_page(404, "there is no such file");
  const auto& entry = *found->second;
  const auto tag = fmt::format("\"{}\"", metadata ? entry.metadata_sha256 : entry.sha256);
  auto response = metadata ? http::text_response(200, "text/plain; charset=utf-8",
                                                 TRY(wheel::open_package(entry.file.path)).metadata)
                           : TRY(http::file_response("application/octet-stream", entry.file.path));
  response.headers["ETag"] = tag;
  if (value_or(request.headers, "if-none-match").contains(tag)) {
    response.status = 304;
    response.body = {};
  }
  return response;
}

Response route(const Catalog& catalog, const http::Request& request, bool link_to_runs) {
  if (request.method != "GET" && request.method != "HEAD") {
    auto response = error_page(405, "this index is read-only");
    response.headers["Allow"] = "GET, HEAD";
    return response;
  }
  std::string_view path = request.path;
  if (is_picker_request(request))
    return http::text_response(200, html_type, picker_page(catalog, {.has_runs = link_to_runs}));
  if (wheel::take_prefix(path, "/files/")) {
    auto response = file_or_metadata(catalog, request, path);
    return response ? *std::move(response) : error_page(500, "the file cannot be read");
  }

  if (path.ends_with('/')) path.remove_suffix(1);
  const auto parts = split(path, '/');
  const auto index =
      parts.size() == 2 || parts.size() == 3 ? catalog.indexes.find(parts[1]) : catalog.indexes.end();
  if (index == catalog.indexes.end())
    return error_page(404, "there is no such index; the page at / lists them");
  const auto& projects = index->second;
  const auto project = parts.size() == 3 ? projects.find(wheel::normal_project(parts[2])) : projects.end();
  if (parts.size() == 3 && project == projects.end())
    return error_page(404, "this index has no such project");

  // Redirect to the normalized URL. The pages' relative links need the trailing slash.
  const auto normal = fmt::format("/{}/{}", index->first, parts.size() == 3 ? project->first + "/" : "");
  if (request.path != normal) return {.status = 301, .headers = {{"Location", normal}}};
  return negotiated_page(request, [&](PageFormat format) {
    return parts.size() == 3 ? project_page(project->first, project->second, format, {})
                             : root_page(projects, format);
  });
}

}  // namespace

bool is_picker_request(const http::Request& request) {
  return request.path == "/" || request.path == "/index.html";
}

Response respond(const Catalog& catalog, const http::Request& request, bool link_to_runs) {
  auto response = route(catalog, request, link_to_runs);
  // Clients must revalidate, because a later run can publish different contents under the same name.
  response.headers["Cache-Control"] = "no-cache";
  response.headers["X-Content-Type-Options"] = "nosniff";
  return response;
}

}  // namespace wheelmill::index
