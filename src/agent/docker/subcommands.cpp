#include "agent/docker/subcommands.hpp"

#include <algorithm>

#include "agent/docker/support.hpp"

namespace wheelmill::agent {
namespace {

// A local podman reports no server, but tools such as cibuildwheel expect docker to have one.
Result<int> docker_version(const SubcommandCall& call) {
  auto format = call.parsed.value("format");
  if (format.empty()) return call.job.show(call.caller, {"version"});
  if (call.job.engine().is_podman) {
    if (is_listed("json {{json.}}", replace_all(format, " ", "")))
      format = R"({"Client":{{json .Client}},"Server":{{json .Client}} })";
    format = replace_all(format, ".Server", ".Client");
  }
  return call.job.show(call.caller, {"version", "--format=" + format});
}

Result<int> docker_info(const SubcommandCall& call) {
  return call.job.show(call.caller, call.engine_words());
}

struct Subcommand {
  std::string_view names;  // Separated by spaces. "image/ls" stands for `image ls`.
  Result<int> (*run)(const SubcommandCall&);
  OptionSyntax syntax;
  std::string_view valued_options;  // The accepted options besides the switches of `syntax`.
  size_t fewest_operands = 0;
};

const std::vector<Subcommand>& subcommands() {
  static const OptionSyntax prune_syntax{"all force volumes", "a=all f=force"};
  static const std::vector<Subcommand> table{
      // The container policy judges the options of these two.
      {"run container/run", docker_create, create_syntax, "*", 1},
      {"create container/create", docker_create, create_syntax, "*", 1},
      {"start container/start", docker_attach, {"attach interactive", "a=attach i=interactive"}, "", 1},
      {"logs container/logs",
       docker_attach,
       {"follow timestamps", "f=follow n=tail t=timestamps"},
       "since tail until",
       1},
      {"exec container/exec",
       docker_exec,
       {"detach interactive tty", "d=detach e=env i=interactive t=tty u=user w=workdir", false},
       "env env-file user workdir",
       2},
      {"cp container/cp", docker_cp, {"archive quiet", "a=archive q=quiet"}, "", 2},
      {"stop container/stop", docker_on_containers, {"", "t=time timeout=time"}, "time", 1},
      {"restart container/restart", docker_on_containers, {"", "t=time timeout=time"}, "time", 1},
      {"kill container/kill", docker_on_containers, {"", "s=signal"}, "signal", 1},
      {"wait container/wait", docker_on_containers, {}, "", 1},
      {"port container/port", docker_on_containers, {}, "", 1},
      {"rm container/rm", docker_rm, {"all force volumes", "a=all f=force v=volumes"}, "", 1},
      {"ps container/ls container/list container/ps",
       docker_ps,
       {"all no-trunc quiet size", "a=all f=filter q=quiet s=size"},
       "filter format"},
      {"inspect", docker_inspect, {"", "f=format"}, "format type", 1},
      {"container/inspect", docker_inspect, {"", "f=format"}, "format", 1},
      {"image/inspect", docker_inspect, {"", "f=format"}, "format", 1},
      {"pull image/pull", docker_pull, {"quiet", "q=quiet"}, "platform", 1},
      {"build image/build builder/build buildx/build",
       docker_build,
       {"force-rm load no-cache pull quiet rm", "f=file q=quiet t=tag"},
       "add-host build-arg file label network platform progress shm-size tag target ulimit",
       1},
      {"images image/ls image/list",
       docker_images,
       {"all no-trunc quiet", "a=all f=filter q=quiet"},
       "filter format"},
      {"tag image/tag", docker_tag, {}, "", 2},
      {"rmi image/rm", docker_rmi, {"all force no-prune", "a=all f=force"}, "", 1},
      {"system/prune", docker_prune, prune_syntax, "filter"},
      {"container/prune", docker_prune, prune_syntax, "filter"},
      {"image/prune", docker_prune, prune_syntax, "filter"},
      {"builder/prune buildx/prune network/prune volume/prune", docker_prune, prune_syntax,
       "filter keep-storage"},
      {"version", docker_version, {"", "f=format"}, "format"},
      {"info system/info", docker_info, {"debug", "f=format"}, "format"},
  };
  return table;
}

struct FoundSubcommand {
  const Subcommand* subcommand;
  std::span<const std::string> rest;
};

Result<FoundSubcommand> find_subcommand(const Strings& words) {
  for (const size_t length : {1, 2}) {
    if (words.size() <= length || words[1].contains('/')) break;
    const auto name = length == 1 ? words[1] : words[1] + "/" + words[2];
    for (const auto& subcommand : subcommands()) {
      if (is_listed(subcommand.names, name))
        return FoundSubcommand{&subcommand, std::span(words).subspan(length + 1)};
    }
  }
  // Later words may be passwords.
  const bool is_group =
      words.size() > 2 && is_listed("builder buildx container image network system volume", words[1]);
  const auto shown = std::min<size_t>(words.size(), is_group ? 3 : 2);
  return refuse_docker_call(join(Strings(words.begin(), words.begin() + static_cast<ptrdiff_t>(shown)), " "));
}

struct ParsedSubcommand {
  const Subcommand* subcommand;
  std::string name;
  ParsedArguments parsed;
};

Result<ParsedSubcommand> parse_subcommand(const Strings& words) {
  const auto [subcommand, rest] = TRY(find_subcommand(words));
  const std::string name(split_words(subcommand->names).front());
  const auto shown = words.front() + " " + replace_all(name, "/", " ");
  auto parsed = parse_arguments(rest, subcommand->syntax);
  if (!parsed) {
    return fail("`{}` is refused: {}", shown, parsed.error().message)
        .help("{}", refuse_docker_call(shown).error().help);
  }
  for (const auto& option : parsed->options) {
    if (!is_listed(subcommand->syntax.switches, option.name) &&
        !is_listed(subcommand->valued_options, option.name))
      return refuse_docker_call(fmt::format("{} --{}", shown, option.name));
  }
  return ParsedSubcommand{subcommand, name, *std::move(parsed)};
}

bool asks_for_version(const Strings& words) {
  return words.size() == 2 && is_listed("--version -v", words[1]);
}

}  // namespace

Strings SubcommandCall::engine_words() const {
  Strings words{name};
  for (const auto& option : parsed.options) words.push_back(option.word());
  return words;
}

Failure refuse_docker_call(std::string_view what) {
  return fail(
             "`{}` is refused: a job may use only the docker calls that wheelmill can keep to the job's own "
             "containers, images and files",
             what)
      .help("pass --allow-docker if you have read the workflow, or replace the step in wheelmill.toml");
}

Result<> check_docker_subcommand(const Strings& words) {
  if (!asks_for_version(words)) TRY(parse_subcommand(words));
  return {};
}

Result<int> run_docker_call(DockerJob& job, Caller& caller) {
  const auto& words = caller.arguments();
  if (asks_for_version(words)) return job.show(caller, {"--version"});
  auto [subcommand, name, parsed] = TRY(parse_subcommand(words));
  const auto shown = words.front() + " " + replace_all(name, "/", " ");
  for (const auto& option : parsed.options) {
    // Without its value, the option would take the next word that the engine gets.
    if (!option.value && !is_listed(subcommand->syntax.switches, option.name))
      return fail("the option --{} of `{}` needs a value", option.name, shown);
  }
  if (parsed.operands.size() < subcommand->fewest_operands && !parsed.has("all"))
    return fail("`{}` needs at least {}", shown, count_of(subcommand->fewest_operands, "argument"));
  return subcommand->run({job, caller, std::move(name), std::move(parsed)});
}

}  // namespace wheelmill::agent
