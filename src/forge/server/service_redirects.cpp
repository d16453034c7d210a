#include "forge/server/service_redirects.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/windows_text.hpp"
#include "forge/services/packages.hpp"
#include "forge/services/s3_service.hpp"

namespace wheelmill::forge {
namespace {

constexpr std::string_view twine_script =
#include "server/twine_options.py.inc"
    ;

void extend_list(std::string& list, std::string_view separator, std::string_view item) {
  if (!list.empty()) list += separator;
  list += item;
}

// Returns a value for GIT_CONFIG_PARAMETERS, in which git passes `-c` options to its children. For `vcs =
// wheelmill`, git runs the command `git remote-wheelmill`, which is defined here as an alias.
std::string git_redirects(const std::string& forge_url) {
  return fmt::format(
      R"('url.{0}.pushInsteadOf=https://' 'url.{0}.pushInsteadOf=ssh://' )"
      R"('url.{0}github.com/.pushInsteadOf=git@github.com:' )"
      R"('alias.remote-wheelmill=!f() {{ case $2 in https://github.com/*|*@github.com[:/]*) )"
      R"(u=${{2#{0}}}; set -- "$1" "{0}${{u#*://}}";; esac; exec git remote-http "$@"; }}; f')",
      forge_url + "/-/git/");
}

// Adds 127.0.0.1 to NO_PROXY, or clients would send requests for the forge to the proxy. Some clients read
// the upper-case name and others the lower-case name.
void exempt_loopback(StringMap& environment) {
  const auto is_set = [&](std::string_view name) {
    return !value_or(environment, name).empty() || !value_or(environment, to_lower(name)).empty();
  };
  if (!is_set("HTTPS_PROXY") && !is_set("ALL_PROXY") && !is_set("HTTP_PROXY")) return;
  auto& upper = environment["NO_PROXY"];
  auto& lower = environment["no_proxy"];
  if (upper.empty()) upper = lower;
  if (lower.empty()) lower = upper;
  for (auto* list : {&upper, &lower}) {
    if (*list != "*") extend_list(*list, ",", "127.0.0.1");
  }
}

bool is_jobs_own_server(std::string_view url, const Strings& services) {
  const size_t scheme = url.find("://");
  if (scheme == std::string_view::npos) return false;
  url.remove_prefix(scheme + 3);
  const auto host = url.substr(0, url.find_first_of(":/"));
  return host == "localhost" || host == "127.0.0.1" || std::ranges::count(services, host) > 0;
}

// Quotes a word for sh. git reads GIT_CONFIG_PARAMETERS with the same rules.
std::string single_quoted(std::string_view word) { return "'" + replace_all(word, "'", R"('\'')") + "'"; }

}  // namespace

std::string ServiceRedirects::gh_settings(const std::string& socket) {
  return fmt::format("version: \"1\"\nhttp_unix_socket: \"{}\"\n", socket);
}

void ServiceRedirects::apply(StringMap& environment) const {
  environment["GH_CONFIG_DIR"] = directory + "/gh";
  // The URL's path tells the forge that the workflow meant another index, so those files are never pushed to
  // PyPI.
  const auto named = value_or(environment, "TWINE_REPOSITORY");
  for (const std::string name : {"TWINE_REPOSITORY_URL", "UV_PUBLISH_URL"}) {
    auto& url = environment[name];
    const bool is_other =
        url.empty() ? name.starts_with("TWINE") && !named.empty() && named != "pypi" : is_other_index(url);
    url = forge_url + (is_other ? "/-/legacy/other-index/" : "/-/legacy/");
  }
  // A secret that was not given is empty, and twine would then prompt for a login.
  for (const char* name : {"TWINE_USERNAME", "TWINE_PASSWORD"}) {
    if (auto& value = environment[name]; value.empty()) value = placeholder_login;
  }
  extend_list(environment["GIT_CONFIG_PARAMETERS"], " ", git_redirects(forge_url));
  exempt_loopback(environment);
}

void ServiceRedirects::apply_to_s3(StringMap& environment, const StringMap& secrets,
                                   const Strings& services) const {
  // Without this, a client on an EC2 machine would take that machine's credentials.
  environment["AWS_EC2_METADATA_DISABLED"] = "true";
  const auto endpoint =
      value_or(environment, s3_endpoint_variable, value_or(environment, "AWS_ENDPOINT_URL"));
  if (is_jobs_own_server(endpoint, services)) return;
  environment[std::string(s3_endpoint_variable)] = forge_url + std::string(s3_path);
  environment["AWS_IGNORE_CONFIGURED_ENDPOINT_URLS"] = "false";
  // Clients try this source of credentials last, so a step that has no keys still works.
  environment["AWS_CONTAINER_CREDENTIALS_FULL_URI"] =
      fmt::format("{}{}{}", forge_url, s3_path, s3_credentials_path);
  for (const char* name : {"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"}) {
    const auto given = value_or(environment, name);
    if (!given.empty() &&
        std::ranges::any_of(secrets, [&](const auto& secret) { return secret.second == given; }))
      environment[name] = placeholder_login;
  }
}

// `insteadOf` matches every URL with that prefix, such as that of a submodule "owner/name-data". So it only
// selects a remote helper, and the helper compares the whole URL.
std::string ServiceRedirects::fetch_redirect(const std::string& repository) const {
  const auto url = "https://github.com/" + repository;
  const auto helper = fmt::format(
      R"(!f() {{ case ${{2%.git}} in {}) set -- "$1" {};; esac; exec git remote-http "$@"; }}; f)",
      single_quoted(url), single_quoted(forge_url + "/-/git/github.com/" + repository));
  return join(
      {single_quoted(fmt::format("url.wheelmill-fetch::{0}.insteadOf={0}", url)),
       single_quoted(fmt::format("url.wheelmill-fetch::{}.insteadOf=git@github.com:{}.git", url, repository)),
       single_quoted("protocol.wheelmill-fetch.allow=always"),
       single_quoted("alias.remote-wheelmill-fetch=" + helper)},
      " ");
}

void ServiceRedirects::apply_to_twine(StringMap& files, StringMap& environment) const {
  const auto needs_help = [](const auto& file) {
    const std::string& script = file.second;
    return script.contains("twine") &&
           (script.contains("--skip-existing") || script.contains("--repository") || script.contains(" -r"));
  };
  if (std::ranges::none_of(files, needs_help)) return;
  files[directory + "/python/sitecustomize.py"] = twine_script;
  auto path = to_windows_path(directory + "/python");
  if (const auto given = value_or(environment, "PYTHONPATH"); !given.empty())
    path += (path.starts_with('/') ? ":" : ";") + given;
  environment["PYTHONPATH"] = path;
}

}  // namespace wheelmill::forge
