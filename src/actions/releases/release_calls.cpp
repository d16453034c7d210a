#include "actions/releases/release_calls.hpp"

#include <algorithm>

#include "forge/server/forge_server.hpp"
#include "json/json.hpp"

namespace wheelmill::actions {
namespace {

constexpr size_t max_alternatives = 1000;

bool already_exists(const json::Value& refusal) {
  const auto& errors = refusal["errors"].array();
  return !errors.empty() && errors.front()["code"].string() == "already_exists";
}

// Finds the first pair of braces that directly contains a comma. Returns the positions of those braces and
// commas.
std::vector<size_t> brace_marks(std::string_view pattern) {
  std::vector<std::vector<size_t>> open;
  for (size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '\\') {
      ++at;
    } else if (pattern[at] == '{') {
      open.push_back({at});
    } else if (!open.empty() && (pattern[at] == ',' || pattern[at] == '}')) {
      open.back().push_back(at);
      if (pattern[at] == ',') continue;
      if (open.back().size() > 2) return open.back();
      open.pop_back();
    }
  }
  return {};
}

}  // namespace

ReleaseCalls::ReleaseCalls(Step& step, const std::string& repository, const std::string& token)
    : step_(step),
      releases_(fmt::format("/repos/{}/releases",
                            repository.empty() ? step.variable("GITHUB_REPOSITORY") : repository)),
      token_(token.empty() ? step.forge_server().publishing.token : token) {}

ReleaseCalls ReleaseCalls::from_variable(Step& step) {
  const auto own = step.variable("GITHUB_REPOSITORY");
  const auto owner = step.input("owner").empty() ? parent_path(own) : step.input("owner");
  const auto name = step.input("repo").empty() ? file_name(own) : step.input("repo");
  auto token = step.variable("GITHUB_TOKEN");
  if (token.empty()) step.warn("on GitHub this action fails unless its `env` sets GITHUB_TOKEN");
  return {step, owner + "/" + name, token};
}

Result<ReleaseCalls::Reply> ReleaseCalls::send(http::Request request, const json::Value& fields) const {
  request.headers["authorization"] = "token " + token_;
  if (!request.body) request.body = [&](const Sink& sink) { return sink(json::to_json(fields)); };
  const auto response = step_.forge_server().answer(request);
  if (!response.body) return Reply{response.status};
  std::string text;
  TRY(response.body([&](std::string_view piece) -> Result<> {
    text += piece;
    return {};
  }));
  return Reply{response.status, TRY(json::from_json(text))};
}

Result<json::Value> ReleaseCalls::accepted(const Reply& reply, std::string_view action) {
  if (reply.status < 300) return reply.body;
  auto why = reply.body["message"].string();
  for (const auto& error : reply.body["errors"].array()) {
    why += fmt::format(": {} ({})", error["field"].string(), error["code"].string());
  }
  return fail("cannot {}: {}", action, why);
}

Result<json::Value> ReleaseCalls::find(const std::string& path) const {
  const auto reply = TRY(send({"GET", releases_ + "/" + path}));
  return reply.status == 404 ? json::Value() : accepted(reply, "get the release");
}

Result<json::Array> ReleaseCalls::list() const {
  json::Array all;
  for (int page = 1;; ++page) {
    const auto reply = TRY(send({"GET", releases_, {{"page", std::to_string(page)}}}));
    const auto some = TRY(accepted(reply, "list the releases"));
    if (some.array().empty()) return all;
    all.insert(all.end(), some.array().begin(), some.array().end());
  }
}

Result<json::Value> ReleaseCalls::create(const json::Value& fields) const {
  const auto reply = TRY(send({"POST", releases_}, fields));
  if (already_exists(reply.body)) return json::Value();
  auto release = TRY(accepted(reply, "create the release"));
  step_.log(fmt::format("Created the local release {}", release["tag_name"].string()));
  return release;
}

Result<json::Value> ReleaseCalls::update(const json::Value& release, const json::Value& fields) const {
  return accepted(TRY(send({"PATCH", releases_ + "/" + json::to_text(release["id"])}, fields)),
                  "update the release");
}

Result<json::Value> ReleaseCalls::upload(std::string_view url, const std::string& file,
                                         const std::string& name, const std::string& content_type) const {
  const auto plain = url.substr(0, url.find_first_of("{?"));
  const size_t start = plain.find("/repos/");
  if (start == std::string_view::npos || !plain.ends_with("/assets")) {
    return fail("invalid upload_url \"{}\": expected the upload_url output of a release", url);
  }
  Result<> read;
  const auto body = [&](const Sink& sink) {
    Result<> written;
    const auto pass_on = [&](std::string_view piece) {
      if (written) written = sink(piece);
    };
    read = step_.job().stream_file(file, pass_on, step_.stop());
    return read ? written : read;
  };
  const auto reply = TRY(send(
      {"POST", std::string(plain.substr(start)), {{"name", name}}, {{"content-type", content_type}}, body}));
  TRY(read);
  auto asset = TRY(accepted(reply, "upload " + name));
  step_.log(fmt::format("Added {} ({}) to the local release", asset["name"].string(),
                        format_size(static_cast<uint64_t>(asset["size"].number()))));
  return asset;
}

json::Value ReleaseCalls::asset_named(const json::Value& release, const std::string& name) {
  const auto& assets = release["assets"].array();
  const auto found = std::ranges::find(assets, store::asset_name(name),
                                       [](const json::Value& asset) { return asset["name"].string(); });
  return found == assets.end() ? json::Value() : *found;
}

Result<> ReleaseCalls::remove_asset(const json::Value& asset) const {
  const auto reply = TRY(send({"DELETE", releases_ + "/assets/" + json::to_text(asset["id"])}));
  // Another cell may already have deleted the asset.
  if (reply.status != 404) TRY(accepted(reply, "delete " + asset["name"].string()));
  return {};
}

Result<Strings> expand_braces(const std::string& pattern) {
  Strings done;
  Strings waiting{pattern};
  while (!waiting.empty()) {
    auto next = std::move(waiting.back());
    waiting.pop_back();
    const auto marks = brace_marks(next);
    for (size_t i = marks.size(); i > 1; --i) {
      waiting.push_back(next.substr(0, marks.front()) +
                        next.substr(marks[i - 2] + 1, marks[i - 1] - marks[i - 2] - 1) +
                        next.substr(marks.back() + 1));
    }
    if (marks.empty()) done.push_back(std::move(next));
    if (done.size() + waiting.size() > max_alternatives) {
      return fail("the braces in {} give more than {} patterns", pattern, max_alternatives);
    }
  }
  return done;
}

Result<Strings> match_files(Step& step, const std::string& pattern, const std::string& directory,
                            bool hidden) {
  Strings files;
  const auto home = step.home();
  for (const auto& plain : TRY(expand_braces(step.place().from_workflow(pattern)))) {
    if (plain.starts_with('!') || plain.ends_with('/')) continue;
    // The second line excludes the contents of a directory that matches.
    const auto lines = plain.contains("**") ? plain : fmt::format("{0}\n!{0}/*", plain);
    for (auto& file : TRY(step.job().find_files({lines, directory, home, hidden}))) {
      if (std::ranges::count(files, file) == 0) files.push_back(std::move(file));
    }
  }
  // A pattern that matches nothing causes only a warning. Unsupported syntax must be an error, or the release
  // would silently lack files.
  for (const std::string_view opening : {"@(", "+(", "?(", "*(", "!("}) {
    if (!files.empty() || !pattern.contains(opening)) continue;
    return fail("wheelmill does not support \"{}...)\" in the pattern {}", opening, pattern)
        .help("write the choices in braces, as in *.{{whl,tar.gz}}");
  }
  return files;
}

}  // namespace wheelmill::actions
