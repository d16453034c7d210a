#include "run/job/job_actions.hpp"

#include "actions/checkout/action_archives.hpp"
#include "actions/checkout/send_tar.hpp"
#include "base/files.hpp"
#include "base/glob.hpp"

namespace wheelmill::run {

Result<std::string> JobActions::run(const Strings& arguments, const std::string& directory) {
  std::string output;
  const auto keep = [&](std::string_view piece) { output += piece; };
  const auto exit =
      TRY(session_.client().execute({arguments, session_.place().environment, directory}, keep, {}));
  if (exit.status != 0)
    return fail("{} ended with status {}: {}", arguments.front(), exit.status, trim(output));
  return output;
}

Result<std::string> JobActions::unpack(const OriginRepository& origin, const std::stop_token& stop) {
  const auto& services = shared_.services;
  const auto& source = services.repositories.source();
  const auto [repository, ref] =
      origin.repository.empty() ? OriginRepository{source.repository, source.commit} : origin;
  const auto all = parent_path(session_.place().temp) + "/_actions";
  auto directory = normal_path(fmt::format("{}/{}/{}", all, repository, ref));
  if (!is_within(directory, all))
    return fail("invalid action {}@{}: expected owner/name@ref", repository, ref);
  if (unpacked_.contains(directory)) return directory;

  const auto wait = log_.waiting_for(fmt::format("the download of the action {}@{}", repository, ref));
  const auto archive = TRY(services.action_archives.find(repository, ref, stop));
  if (!archive.note.empty()) shared_.events.note(archive.note);
  TRY(actions::send_tar(session_.client(), session_.place(), archive.file, directory, stop));
  return unpacked_[directory] = directory;
}

Result<ActionDefinition> JobActions::read(const std::string& directory, const std::string& name,
                                          const OriginRepository& origin) {
  for (const char* file : {"action.yml", "action.yaml"}) {
    const auto bytes = session_.client().read_file(join_path(directory, file));
    if (!bytes) continue;
    auto loaded = workflow::load_action(normal_path(join_path(name, file)), *bytes);
    if (loaded.errors.empty()) return ActionDefinition{std::move(loaded.action), directory, origin};
    return std::unexpected(loaded.errors.front());
  }
  if (const auto found = TRY(session_.client().find_files({escape_glob(directory) + "/[Dd]ockerfile"}));
      !found.empty())
    return ActionDefinition{{.runs = workflow::DockerAction{file_name(found.front())}}, directory, origin};
  if (!is_within(directory, session_.place().workspace)) return fail("there is no action.yml in {}", name);
  return fail("there is no action.yml in {}", directory)
      .help("`uses` must name the local action's directory, and actions/checkout must run first");
}

Result<const ActionDefinition*> JobActions::find(const workflow::Uses& uses, const OriginRepository& caller,
                                                 const std::stop_token& stop) {
  const std::lock_guard lock(mutex_);
  const auto keep = [&](ActionDefinition definition) {
    return definitions_.emplace_back(std::make_unique<ActionDefinition>(std::move(definition))).get();
  };
  if (uses.kind == workflow::UsesKind::docker) return keep({{.runs = workflow::DockerAction{}}});
  if (uses.kind == workflow::UsesKind::local) {
    return keep(TRY(read(normal_path(session_.place().resolve(uses.path)), uses.path, caller)));
  }
  const auto origin = origin_repository_of(uses, caller);
  const auto directory = normal_path(join_path(TRY(unpack(origin, stop)), uses.path));
  auto& definition = fetched_[directory];
  if (definition == nullptr)
    definition = keep(TRY(read(directory, join_path(origin.repository, uses.path), origin)));
  return definition;
}

std::shared_ptr<ActionInstance> JobActions::instance(const std::string& path) {
  const std::lock_guard lock(mutex_);
  auto& instance = instances_[path];
  if (!instance) instance = std::make_shared<ActionInstance>();
  return instance;
}

Result<std::string> JobActions::node(int version) {
  const std::lock_guard lock(mutex_);
  if (node_.empty()) {
    const auto ask = [&](const std::string& program) {
      return run({program, "-p", R"(process.versions.node + "\n" + process.execPath)"},
                 session_.place().temp);
    };
    const auto& lent = session_.place().lent_programs;
    auto answer = ask(lent.empty() ? "node" : lent + "/node");
    if (!answer && !lent.empty()) answer = ask("node");
    if (!answer || split_lines(*answer).size() < 2) {
      return fail("a JavaScript action needs node, and this machine has none that works{}",
                  lent.empty() ? "" : " in the image")
          .help("put node {} or later on your PATH", version);
    }
    const auto lines = split_lines(*answer);
    node_ = {std::string(lines[lines.size() - 2]), std::string(lines.back())};
  }
  if (parse_integer(split(node_[0], '.').front()).value_or(0) < version) {
    shared_.events.note(fmt::format("actions for node {} ran on this machine's node {}", version, node_[0]));
  }
  return node_[1];
}

Result<> JobActions::open_forge(bool may_write) {
  const auto& services = shared_.services;
  forge::Publishing publishing{
      .publisher = services.publisher,
      .remotes = services.remotes,
      .token = value_or(shared_.options.secrets, "GITHUB_TOKEN"),
      .may_write = may_write,
      .on_published = [this](const store::Published& file) { log_.published(file); },
      .on_note = [this](const std::string& text) { log_.note(text); },
      .cell = static_cast<int64_t>(log_.job()),
  };
  for (const auto* given : {&shared_.options.secrets, &shared_.options.environment}) {
    for (const auto& [name, value] : *given) publishing.other_tokens.push_back(value);
  }
  const auto announce = [this](const store::Artifact& artifact) { log_.artifact(artifact); };
  forge_ = TRY(forge::Access::open(
      session_.client(), parent_path(session_.place().temp) + "/_forge",
      {services.artifacts, services.caches, services.scratch, cache_mode_, announce}, std::move(publishing)));
  return {};
}

const StringMap& JobActions::forge_variables() {
  const std::lock_guard lock(mutex_);
  // The token is masked only once a step gets it, because each secret makes logging slower.
  if (!std::exchange(token_masked_, true)) log_.add_secret(forge_->token());
  return forge_->variables();
}

}  // namespace wheelmill::run
