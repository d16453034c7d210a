#include "run/prepare/github_context.hpp"

#include <algorithm>

#include "forge/server/forge_server.hpp"
#include "run/prepare/payload.hpp"

namespace wheelmill::run {

namespace {

bool contains_forge_placeholder(const json::Value& value) {
  return value.string().contains(forge::placeholder_forge_url) ||
         std::ranges::any_of(value.array(), contains_forge_placeholder) ||
         std::ranges::any_of(value.object(),
                             [](const auto& member) { return contains_forge_placeholder(member.second); });
}

json::Value with_forge_url(const json::Value& value, const std::string& forge_url) {
  if (!contains_forge_placeholder(value)) return value;
  if (value.is(json::Kind::string))
    return replace_all(value.string(), forge::placeholder_forge_url, forge_url);
  json::Array items;
  for (const auto& item : value.array()) items.push_back(with_forge_url(item, forge_url));
  if (value.is(json::Kind::array)) return items;
  auto members = value.object();
  for (const auto& [name, member] : value.object()) members.set(name, with_forge_url(member, forge_url));
  return members;
}

}  // namespace

json::Object github_context(const TriggerContext& trigger) {
  const auto& source = trigger.source;
  const auto& file = trigger.workflow.file;
  const auto& event = trigger.event.name;
  const auto payload = make_payload(trigger);
  const auto& pull_request = payload["pull_request"];
  const bool about_pull_request = event == "pull_request" || event == "pull_request_target";
  const auto ref = event_ref(trigger, payload);
  return {
      {"token", trigger.token},
      {"job", {}},
      {"ref", ref},
      {"sha", source.commit},
      {"repository", source.repository},
      {"repository_owner", split(source.repository, '/').front()},
      {"repository_owner_id", "1"},
      {"repositoryUrl", fmt::format("git://github.com/{}.git", source.repository)},
      {"run_id", trigger.run_id},
      {"run_number", trigger.run_id},
      {"retention_days", "90"},
      {"run_attempt", std::to_string(trigger.attempt)},
      {"repository_id", "1"},
      {"actor_id", "1"},
      {"actor", trigger.actor},
      {"triggering_actor", trigger.actor},
      {"workflow", trigger.workflow.name.empty() ? file : trigger.workflow.name},
      {"head_ref", about_pull_request ? pull_request["head"]["ref"].string() : ""},
      {"base_ref", about_pull_request ? pull_request["base"]["ref"].string() : ""},
      {"event_name", event},
      {"event", payload},
      {"server_url", "https://github.com"},
      {"api_url", "https://api.github.com"},
      {"graphql_url", "https://api.github.com/graphql"},
      {"ref_name", short_ref(ref)},
      {"ref_protected", false},
      {"ref_type", ref.starts_with("refs/tags/") ? "tag" : "branch"},
      {"secret_source", "Actions"},
      {"workflow_ref", fmt::format("{}/{}@{}", source.repository, file, ref)},
      {"workflow_sha", source.commit},
  };
}

json::Object contexts_for_job(json::Object contexts, const std::string& forge_url) {
  auto github = contexts.find("github")->object();
  github.set("api_url", forge_url);
  github.set("graphql_url", forge_url + "/graphql");
  contexts.set("github", std::move(github));
  return with_forge_url(std::move(contexts), forge_url).object();
}

void add_github_variables(const json::Object& github, StringMap& environment) {
  for (const auto& [name, value] : github) {
    const bool withheld =
        name == "token" || name == "repositoryUrl" || name == "secret_source" || name == "action_status";
    if (!withheld && value.is_primitive()) environment["GITHUB_" + to_upper(name)] = json::to_text(value);
  }
}

}  // namespace wheelmill::run
