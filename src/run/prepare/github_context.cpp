#include "run/prepare/github_context.hpp"

#include <algorithm>

#include "forge/server/forge_server.hpp"
#include "run/prepare/payload.hpp"

namespace wheelmill::run {

namespace {

bool names_any_hub(const json::Value& value) {
  return value.string().contains(forge::any_hub) || std::ranges::any_of(value.array(), names_any_hub) ||
         std::ranges::any_of(value.object(), [](const auto& member) { return names_any_hub(member.second); });
}

json::Value with_own_hub(const json::Value& value, const std::string& hub) {
  if (!names_any_hub(value)) return value;
  if (value.is(json::Kind::string)) return replace_all(value.string(), forge::any_hub, hub);
  json::Array items;
  for (const auto& item : value.array()) items.push_back(with_own_hub(item, hub));
  if (value.is(json::Kind::array)) return items;
  auto members = value.object();
  for (const auto& [name, member] : value.object()) members.set(name, with_own_hub(member, hub));
  return members;
}

}  // namespace

json::Object github_context(const TriggerContext& occasion) {
  const auto& source = occasion.source;
  const auto& file = occasion.workflow.file;
  const auto& event = occasion.event.name;
  const auto payload = make_payload(occasion);
  const auto& pull_request = payload["pull_request"];
  const bool about_pull_request = event == "pull_request" || event == "pull_request_target";
  const auto ref = event_ref(occasion, payload);
  return {
      {"token", occasion.token},
      {"job", {}},
      {"ref", ref},
      {"sha", source.commit},
      {"repository", source.repository},
      {"repository_owner", split(source.repository, '/').front()},
      {"repository_owner_id", "1"},
      {"repositoryUrl", fmt::format("git://github.com/{}.git", source.repository)},
      {"run_id", occasion.run_id},
      {"run_number", occasion.run_id},
      {"retention_days", "90"},
      {"run_attempt", std::to_string(occasion.attempt)},
      {"repository_id", "1"},
      {"actor_id", "1"},
      {"actor", occasion.actor},
      {"triggering_actor", occasion.actor},
      {"workflow", occasion.workflow.name.empty() ? file : occasion.workflow.name},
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

json::Object contexts_for_hub(json::Object contexts, const std::string& hub) {
  auto github = contexts.find("github")->object();
  github.set("api_url", hub);
  github.set("graphql_url", hub + "/graphql");
  contexts.set("github", std::move(github));
  return with_own_hub(std::move(contexts), hub).object();
}

void add_github_variables(const json::Object& github, StringMap& environment) {
  for (const auto& [name, value] : github) {
    const bool withheld =
        name == "token" || name == "repositoryUrl" || name == "secret_source" || name == "action_status";
    if (!withheld && value.is_primitive()) environment["GITHUB_" + to_upper(name)] = json::to_text(value);
  }
}

}  // namespace wheelmill::run
