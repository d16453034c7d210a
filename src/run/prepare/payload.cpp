#include "run/prepare/payload.hpp"

namespace wheelmill::run {
namespace {

using json::Array;
using json::Object;
using json::Value;

Value user(std::string_view login) { return Object{{"login", login}, {"id", 1}, {"type", "User"}}; }

std::string page(const TriggerContext& trigger, std::string_view path = {}) {
  return fmt::format("https://github.com/{}{}", trigger.source.repository, path);
}

Value repository(const TriggerContext& trigger) {
  const auto names = split(trigger.source.repository, '/');
  return Object{{"id", 1},
                {"name", names.back()},
                {"full_name", trigger.source.repository},
                {"owner", user(names.front())},
                {"private", false},
                {"fork", false},
                {"default_branch", trigger.source.default_branch},
                {"html_url", page(trigger)},
                {"clone_url", page(trigger, ".git")}};
}

Value head_commit(const TriggerContext& trigger) {
  const auto& source = trigger.source;
  const Value author = Object{{"name", source.author}, {"email", source.author_email}};
  return Object{{"id", source.commit},      {"message", source.message},
                {"timestamp", source.date}, {"url", page(trigger, "/commit/" + source.commit)},
                {"author", author},         {"committer", author}};
}

// Returns the members that issues, pull requests and discussions have in common.
Object thread(const TriggerContext& trigger, std::string_view path) {
  return {{"id", 1},
          {"number", 1},
          {"title", split(trigger.source.message, '\n').front()},
          {"body", ""},
          {"state", trigger.event.activity == "closed" ? "closed" : "open"},
          {"labels", Array{}},
          {"user", user(trigger.actor)},
          {"html_url", page(trigger, path)}};
}

Value pull_request(const TriggerContext& trigger) {
  const auto& source = trigger.source;
  auto request = thread(trigger, "/pull/1");
  request.set("draft", false);
  request.set("merged", false);
  request.set("merge_commit_sha", source.commit);
  request.set("head",
              Object{{"ref", short_ref(source.ref)}, {"sha", source.commit}, {"repo", repository(trigger)}});
  request.set("base", Object{{"ref", trigger.base_branch},
                             {"sha", trigger.base_commit.empty() ? source.parent : trigger.base_commit},
                             {"repo", repository(trigger)}});
  return request;
}

Object push(const TriggerContext& trigger) {
  const auto& source = trigger.source;
  const bool created = source.parent.empty() || source.ref.starts_with("refs/tags/");
  return {{"ref", source.ref},
          {"before", created ? std::string(40, '0') : source.parent},
          {"after", source.commit},
          {"created", created},
          {"deleted", false},
          {"forced", false},
          {"base_ref", {}},
          {"head_commit", head_commit(trigger)},
          {"commits", Array{head_commit(trigger)}},
          {"pusher", Object{{"name", trigger.actor}, {"email", source.author_email}}}};
}

Object members_of_event(const TriggerContext& trigger) {
  const auto& source = trigger.source;
  const auto& event = trigger.event.name;
  const auto name = short_ref(source.ref);
  const Value comment = Object{{"id", 1}, {"body", ""}, {"user", user(trigger.actor)}};
  if (event == "push") return push(trigger);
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
                               {"prerelease", trigger.event.activity == "prereleased"},
                               {"html_url", page(trigger, "/releases/tag/" + name)},
                               {"assets", Array{}}}}};
  }
  if (event == "pull_request_review") {
    return {{"pull_request", pull_request(trigger)}, {"review", Object{{"id", 1}, {"state", "commented"}}}};
  }
  if (event == "pull_request_review_comment")
    return {{"pull_request", pull_request(trigger)}, {"comment", comment}};
  if (event.starts_with("pull_request")) return {{"number", 1}, {"pull_request", pull_request(trigger)}};
  if (event == "issues") return {{"issue", thread(trigger, "/issues/1")}};
  if (event == "issue_comment") return {{"issue", thread(trigger, "/issues/1")}, {"comment", comment}};
  if (event == "discussion") return {{"discussion", thread(trigger, "/discussions/1")}};
  if (event == "discussion_comment")
    return {{"discussion", thread(trigger, "/discussions/1")}, {"comment", comment}};
  if (event == "merge_group") {
    return {{"merge_group", Object{{"head_sha", source.commit},
                                   {"head_ref", source.ref},
                                   {"base_sha", source.parent},
                                   {"base_ref", "refs/heads/" + trigger.base_branch},
                                   {"head_commit", head_commit(trigger)}}}};
  }
  if (event == "workflow_run") {
    return {{"workflow_run", Object{{"id", 1},
                                    {"event", "push"},
                                    {"status", "completed"},
                                    {"conclusion", "success"},
                                    {"head_branch", name},
                                    {"head_sha", source.commit},
                                    {"head_repository", repository(trigger)},
                                    {"pull_requests", Array{}}}}};
  }
  if (event == "workflow_dispatch" || event == "workflow_call") {
    return {{"inputs", plan::inputs_as_text(trigger.inputs)},
            {"ref", source.ref},
            {"workflow", trigger.workflow.file}};
  }
  if (event == "repository_dispatch") return {{"branch", name}, {"client_payload", Object{}}};
  if (event == "schedule" && !trigger.event.trigger->schedules.empty()) {
    return {{"schedule", trigger.event.trigger->schedules.front().cron.text}};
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

Value make_payload(const TriggerContext& trigger) {
  auto payload = members_of_event(trigger);
  if (!trigger.event.activity.empty()) payload.set("action", trigger.event.activity);
  payload.set("repository", repository(trigger));
  payload.set("sender", user(trigger.actor));
  const auto& number = trigger.given_payload["pull_request"]["number"];
  if (payload.find("number") != nullptr && number.is(json::Kind::number)) payload.set("number", number);
  return trigger.given_payload.is(json::Kind::object) ? merged(payload, trigger.given_payload) : payload;
}

std::string event_ref(const TriggerContext& trigger, const Value& payload) {
  const auto& event = trigger.event.name;
  const auto& request = payload["pull_request"];
  if (event == "pull_request_target") return "refs/heads/" + request["base"]["ref"].string();
  if (event.starts_with("pull_request"))
    return fmt::format("refs/pull/{}/merge", json::to_text(request["number"]));
  return trigger.source.ref;
}

std::string short_ref(std::string_view ref) {
  return std::string(ref.starts_with("refs/") ? ref.substr(ref.find('/', 5) + 1) : ref);
}

}  // namespace wheelmill::run
