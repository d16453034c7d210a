#include "scaffold/listing.hpp"

#include <algorithm>

#include "base/encoding.hpp"
#include "base/files.hpp"
#include "base/numbers.hpp"
#include "forge/client/github_client.hpp"
#include "http/http.hpp"
#include "json/json.hpp"
#include "wheel/packaging/name.hpp"
#include "wheel/packaging/scanning.hpp"

namespace wheelmill::scaffold {
namespace {

constexpr std::string_view html_space = " \t\r\n";

// Decodes HTML character references. Only ASCII is handled, because a wheel's name has no other characters.
std::string without_references(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    auto rest = text;
    if (wheel::take_prefix(rest, "&#")) {
      const int base = wheel::take_prefix(rest, "x") || wheel::take_prefix(rest, "X") ? 16 : 10;
      if (const auto code = take_number<char>(rest, base); code && wheel::take_prefix(rest, ";")) {
        plain += *code;
        text = rest;
        continue;
      }
    }
    plain += text.front();
    text.remove_prefix(1);
  }
  return replace_all(plain, "&plus;", "+");
}

Strings links_in(std::string_view page) {
  const auto lower = to_lower(page);
  Strings links;
  for (size_t at = 0; (at = lower.find("href", at)) != std::string::npos;) {
    at = page.find_first_not_of(html_space, at + 4);
    if (at == std::string::npos || page[at] != '=') continue;
    at = page.find_first_not_of(html_space, at + 1);
    if (at == std::string::npos) break;
    const bool quoted = page[at] == '"' || page[at] == '\'';
    const size_t start = quoted ? at + 1 : at;
    at = quoted ? page.find(page[at], start) : page.find_first_of("> \t\r\n", start);
    links.push_back(without_references(trim(page.substr(start, at - start))));
  }
  return links;
}

// Returns nullopt if the page does not exist.
Result<std::optional<Listing>> fetch_listing(const std::string& url, const http::RetryPolicy& retry_policy) {
  for (http::Retries retries(retry_policy);;) {
    const auto answer = TRY(
        http::transfer({.url = url,
                        .headers = {"Accept: application/vnd.pypi.simple.v1+json, text/html;q=0.5, */*;q=0.1",
                                    "User-Agent: wheelmill"}}));
    if (answer.status == 404) return std::nullopt;
    if (answer.status == 200) {
      auto listing = parse_listing(answer.body);
      if (!listing) return fail("cannot read {}: {}", http::without_login(url), listing.error().message);
      return *std::move(listing);
    }
    const auto problem =
        fmt::format("cannot read {}: {}", http::without_login(url),
                    answer.status == 0 ? answer.body : fmt::format("status {}", answer.status));
    if (answer.status != 0 && answer.status != 408 && answer.status != 429 && answer.status < 500)
      return fail("{}", problem);
    TRY(retries.after(problem));
  }
}

}  // namespace

Result<Listing> parse_listing(std::string_view page) {
  page = trim(without_bom(page));
  Listing listing;
  if (page.starts_with('{')) {
    const auto json = TRY(json::from_json(page));
    if (!json["files"].is(json::Kind::array) && !json["projects"].is(json::Kind::array))
      return fail("its JSON lists neither files nor projects");
    for (const auto& file : json["files"].array()) {
      if (file["filename"].string().ends_with(".whl")) listing.wheels.push_back(file["filename"].string());
    }
    for (const auto& project : json["projects"].array())
      listing.directories.push_back(project["name"].string());
    return listing;
  }
  for (const auto& link : links_in(page)) {
    const auto path = link.substr(0, link.find_first_of("?#"));
    auto name = from_percent_encoded(file_name(normal_path(path)));
    if (name.ends_with(".whl")) {
      listing.wheels.push_back(std::move(name));
    } else if (!name.empty() && !name.starts_with('.') && name != "/" &&
               (path.ends_with('/') || !name.contains('.'))) {
      listing.directories.push_back(std::move(name));
    }
  }
  return listing;
}

Result<Strings> wheels_at(const std::string& url, const std::string& project,
                          const http::RetryPolicy& retry_policy) {
  auto top = TRY(fetch_listing(url, retry_policy));
  if (top && !top->wheels.empty()) return std::move(top->wheels);
  // The front page of wheelmill's own index lists sub-indexes, not projects, so continue in simple/.
  const auto below = url.ends_with('/') ? url : url + "/";
  if (top && std::ranges::count(top->directories, "simple") > 0 && !below.ends_with("/simple/"))
    return wheels_at(below + "simple/", project, retry_policy);
  const auto shown = http::without_login(url);
  if (top && project.empty() && top->directories.size() > 1)
    return fail("{} lists several projects", shown).help("name one with --project");

  const auto name = project.empty() && top && !top->directories.empty() ? top->directories.front() : project;
  const auto own_url = below + to_percent_encoded(wheel::normal_project(name)) + "/";
  auto own = name.empty() ? std::nullopt : TRY(fetch_listing(own_url, retry_policy));
  if (own) return std::move(own->wheels);
  // Do not treat a mistyped URL as an empty index, or everything would be built again.
  if (!top) return fail("there is no page {}", shown);
  return Strings();
}

std::optional<GitHubRelease> parse_github_release(std::string_view text) {
  if (wheel::take_prefix(text, "github:")) {
    const size_t at = text.find('@');
    return GitHubRelease{std::string(text.substr(0, at)),
                         at == std::string_view::npos ? "" : std::string(text.substr(at + 1))};
  }
  if (!wheel::take_prefix(text, "https://github.com/")) return std::nullopt;
  while (text.ends_with('/')) text.remove_suffix(1);
  const auto parts = split(text, '/');
  if (parts.size() < 2) return std::nullopt;
  GitHubRelease release{fmt::format("{}/{}", parts[0], parts[1])};
  text.remove_prefix(release.repository.size());
  if (wheel::take_prefix(text, "/releases/tag/")) {
    release.tag = from_percent_encoded(text);
  } else if (!text.empty() && text != "/releases") {
    return std::nullopt;
  }
  return release;
}

Result<Strings> wheels_on_github(const GitHubRelease& release, const std::string& api_url,
                                 const std::string& token, const http::RetryPolicy& retry_policy) {
  auto github = TRY(forge::GitHubClient::create(api_url, release.repository, token, retry_policy));
  json::Array found;
  if (!release.tag.empty()) {
    const auto reply =
        TRY(github.repeated({.url = github.url("/releases/tags/" + to_percent_encoded(release.tag))}, 404));
    if (reply.status != 404) found.push_back(reply.json);
  }
  // Fall back to the list of releases. Only the list includes drafts, and it distinguishes a missing release
  // from a missing repository.
  if (found.empty()) {
    auto all = github.list("/releases");
    if (!all)
      return Failure(all.error())
          .help("check the repository's name; a private one needs GH_TOKEN or GITHUB_TOKEN");
    found = std::move(*all);
  }
  Strings wheels;
  for (const auto& one : found) {
    if (!release.tag.empty() && one["tag_name"].string() != release.tag) continue;
    for (const auto& asset : one["assets"].array()) {
      // An interrupted upload leaves an asset in a state other than "uploaded".
      if (asset["state"].string() == "uploaded") wheels.push_back(asset["name"].string());
    }
  }
  return wheels;
}

}  // namespace wheelmill::scaffold
