#include "run/prepare/payload.hpp"

namespace wheelmill::run {
namespace {

using json::Array;
using json::Object;
using json::Value;

Value user(std::string_view login) { return Object{{"login", login}, {"id", 1}, {"type", "User"}}; }

std::string page(const TriggerContext& occasion, std::string_view path = {}) {
  return fmt::format("https://github.com/{}{}", occasion.source.repository, path);
}

Value repository(const TriggerContext& occasion) {
  const auto names = split(occasion.source.repository, '/');
  return Object{{"id", 1},
                {"name", names.back()},
                {"full_name", occasion.source.repository},
                {"owner", user(names.front())},
                {"private", false},
                {"fork", false},
                {"default_branch", occasion.source.default_branch},
                {"html_url", page(occasion)},
                {"clone_url", page(occasion, ".git")}};
}

Value head_commit(const TriggerContext& occasion) {
  const auto& source = occasion.source;
  const Value author = Object{{"name", source.author}, {"email", source.author_email}};
  return Object{{"id", source.commit},      {"message", source.message},
                {"timestamp", source.date}, {"url", page(occasion, "/commit/" + source.commit)},
                {"author", author},         {"committer", author}};
}

// What issues, pull requests and discussions have in common.
Object thread(const TriggerContext& occasion, std::string_view path) {
  return {{"id", 1},
          {"number", 1},
          {"title", split(occasion.source.message, '\n').front()},
          {"body", ""},
          {"state", occasion.event.activity == "closed" ? "closed" : "open"},
          {"labels", Array{}},
          {"user", user(occasion.actor)},
          {"html_url", page(occasion, path)}};
}

Value pull_request(const TriggerContext& occasion) {
  const auto& source = occasion.source;
  auto request = thread(occasion, "/pull/1");
  request.set("draft", false);
  request.set("merged", false);
  request.set("merge_commit_sha", source.commit);
  request.set("head",
              Object{{"ref", short_ref(source.ref)}, {"sha", source.commit}, {"repo", repository(occasion)}});
  request.set("base", Object{{"ref", occasion.base_branch},
                             {"sha", occasion.base_commit.empty() ? source.parent : occasion.base_commit},
                             {"repo", repository(occasion)}});
  return request;
}

Object push(const TriggerContext& occasion) {
  const auto& source = occasion.source;
  const bool created = source.parent.empty() || source.ref.starts_with("refs/tags/");
  return {{"ref", source.ref},
          {"before", created ? std::string(40, '0') : source.parent},
          {"after", source.commit},
          {"created", created},
          {"deleted", false},
          {"forced", false},
          {"base_ref", {}},
          {"head_commit", head_commit(occasion)},
          {"commits", Array{head_commit(occasion)}},
          {"pusher", Object{{"name", occasion.actor}, {"email", source.author_email}}}};
}

Object members_of_event(const TriggerContext& occasion) {
  const auto& source = occasion.source;
  const auto& event = occasion.event.name;
  const auto name = short_ref(source.ref);
  const Value comment = Object{{"id", 1}, {"body", ""}, {"user", user(occasion.actor)}};
  if (event == "push") return push(occasion);
  if (event == "create" || event == "delete") {
    return {{"ref", name},
            {"ref_type", source.ref.starts_with("refs/tags/") ? "tag" : "branch"},
            {"pusher_type", "user"}};
  }
  if (event == "release") {
    return {{"release", Object{{"id", 1},
                               {"tag_name", name},
                               {"name", name},
                               {"body", ""},
                               {"target_commitish", source.commit},
                               {"draft", false},
                               {"prerelease", occasion.event.activity == "prereleased"},
                               {"html_url", page(occasion, "/releases/tag/" + name)},
                               {"assets", Array{}}}}};
  }
  if (event == "pull_request_review") {
    return {{"pull_request", pull_request(occasion)}, {"review", Object{{"id", 1}, {"state", "commented"}}}};
  }
  if (event == "pull_request_review_comment")
    return {{"pull_request", pull_request(occasion)}, {"comment", comment}};
  if (event.starts_with("pull_request")) return {{"number", 1}, {"pull_request", pull_request(occasion)}};
  if (event == "issues") return {{"issue", thread(occasion, "/issues/1")}};
  if (event == "issue_comment") return {{"issue", thread(occasion, "/issues/1")}, {"comment", comment}};
  if (event == "discussion") return {{"discussion", thread(occasion, "/discussions/1")}};
  if (event == "discussion_comment")
    return {{"discussion", thread(occasion, "/discussions/1")}, {"comment", comment}};
  if (event == "merge_group") {
    return {{"merge_group", Object{{"head_sha", source.commit},
                                   {"head_ref", source.ref},
                                   {"base_sha", source.parent},
                                   {"base_ref", "refs/heads/" + occasion.base_branch},
                                   {"head_commit", head_commit(occasion)}}}};
  }
  if (event == "workflow_run") {
    return {{"workflow_run", Object{{"id", 1},
                                    {"event", "push"},
                                    {"status", "completed"},
                                    {"conclusion", "success"},
                                    {"head_branch", name},
                                    {"head_sha", source.commit},
                                    {"head_repository", repository(occasion)},
                                    {"pull_requests", Array{}}}}};
  }
  if (event == "workflow_dispatch" || event == "workflow_call") {
    return {{"inputs", plan::inputs_as_text(occasion.inputs)},
            {"ref", source.ref},
            {"workflow", occasion.workflow.file}};
  }
  if (event == "repository_dispatch") return {{"branch", name}, {"client_payload", Object{}}};
  if (event == "schedule" && !occasion.event.trigger->schedules.empty()) {
    return {{"schedule", occasion.event.trigger->schedules.front().cron.text}};
  }
  return {};
}

Value merged(const Value& made, const Value& given) {
  if (!made.is(json::Kind::object) || !given.is(json::Kind::object)) return given;
  Object members = made.object();
  for (const auto& [key, value] : given.object()) members.set(key, merged(made[key], value));
  return members;
}

}  // namespace

Value make_payload(const TriggerContext& occasion) {
  auto payload = members_of_event(occasion);
  if (!occasion.event.activity.empty()) payload.set("action", occasion.event.activity);
  payload.set("repository", repository(occasion));
  payload.set("sender", user(occasion.actor));
  const auto& number = occasion.given_payload["pull_request"]["number"];
  if (payload.find("number") != nullptr && number.is(json::Kind::number)) payload.set("number", number);
  return occasion.given_payload.is(json::Kind::object) ? merged(payload, occasion.given_payload) : payload;
}

std::string event_ref(const TriggerContext& occasion, const Value& payload) {
  const auto& event = occasion.event.name;
  const auto& request = payload["pull_request"];
  if (event == "pull_request_target") return "refs/heads/" + request["base"]["ref"].string();
  if (event.starts_with("pull_request"))
    return fmt::format("refs/pull/{}/merge", json::to_text(request["number"]));
  return occasion.source.ref;
}

std::string short_ref(std::string_view ref) {
  return std::string(ref.starts_with("refs/") ? ref.substr(ref.find('/', 5) + 1) : ref);
}

}  // namespace wheelmill::run
