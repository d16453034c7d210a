#include "run/github_context.hpp"

#include "run/payload.hpp"

namespace wheelmill::run {

expr::Object github_context(const Occasion& occasion) {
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
      {"run_attempt", "1"},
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

void add_github_variables(const expr::Object& github, StringMap& environment) {
  for (const auto& [name, value] : github) {
    const bool withheld =
        name == "token" || name == "repositoryUrl" || name == "secret_source" || name == "action_status";
    if (!withheld && value.is_primitive()) environment["GITHUB_" + to_upper(name)] = expr::to_text(value);
  }
}

}  // namespace wheelmill::run
