// `docker build`. The build gets the job's files and network, but no compile cache: docker cannot add a mount
// to a Dockerfile's RUN.
#include <algorithm>

#include "agent/docker/dockerfile.hpp"
#include "agent/docker/subcommands.hpp"

namespace wheelmill::agent {
namespace {

// Makes FROM find the images that only the job has under that name, and those that the user has replaced.
std::string with_jobs_images(const SubcommandCall& call, std::string_view dockerfile) {
  const auto given = call.parsed.values("build-arg");
  const auto arguments =
      parse_assignments(std::vector<std::string_view>(given.begin(), given.end()), call.caller.environment());
  return replace_base_images(dockerfile, arguments, [&](const std::string& name) {
    const auto own = call.job.images().find(name);
    return own ? own->reference : call.job.setting().spec.container_policy.image_for(name);
  });
}

Result<Strings> source_words(const SubcommandCall& call, const std::string& scratch) {
  auto& job = call.job;
  const auto& context = call.parsed.operands.front();
  auto file = call.parsed.value("file");
  if (context.contains("://") || context.starts_with("git@"))
    return refuse_docker_call("docker build " + context);
  // With a context from the standard input, the file's path is inside that context.
  if (context == "-") return file.empty() ? Strings{"-"} : Strings{"--file=" + file, "-"};

  const auto directory = TRY(job.paths().locate(job.engine(), call.caller, context)).path;
  if (file == "-") return Strings{"--file=-", directory};
  if (file.empty()) {
    file = join_path(context, "Dockerfile");
    if (const auto other = join_path(context, "Containerfile");
        !call.caller.ask(file) && call.caller.ask(other))
      file = other;
  }
  const auto text = TRY(call.caller.ask(file, PathQuestion::Action::read)).contents;
  const auto changed = with_jobs_images(call, text);
  if (changed == text)
    return Strings{"--file=" + TRY(job.paths().locate(job.engine(), call.caller, file)).path, directory};
  TRY(write_file(scratch + "/Dockerfile", changed));
  return Strings{"--file=" + scratch + "/Dockerfile", directory};
}

// A build argument without a value takes it from the job's environment, and never from the user's.
void add_build_argument(const SubcommandCall& call, const std::string& argument, Strings& words,
                        StringMap& variables) {
  const auto& environment = call.caller.environment();
  if (!argument.contains('=') && !environment.contains(argument)) return;
  words.push_back("--build-arg=" + argument);
  if (argument.contains('=')) return;
  // The value stays off the command line, unless it would replace one of the engine's own variables.
  if (current_environment().contains(argument) || variables.contains(argument) ||
      argument.starts_with("LD_")) {
    words.back() += "=" + value_or(environment, argument);
  } else {
    variables[argument] = value_or(environment, argument);
  }
}

}  // namespace

Result<int> docker_build(const SubcommandCall& call) {
  auto& job = call.job;
  const auto& engine = job.engine();
  const auto network = call.parsed.value("network");
  if (!network.empty() && !is_listed("default host none", network))
    return refuse_docker_call("docker build --network=" + network);

  const auto scratch = TRY(TemporaryDirectory::create(job.group().job_directory()));
  auto variables = TRY(engine.build_variables(scratch.path()));
  auto words = engine.build_command(job.setting().spec.offline);
  if (network == "none") std::ranges::replace(words, "--network=host", "--network=none");
  // A proxy's address may hold the user's password.
  if (engine.is_podman) words.emplace_back("--http-proxy=false");
  for (const auto& option : call.parsed.options) {
    if (option.name == "build-arg") add_build_argument(call, option.value.value_or(""), words, variables);
    if (is_listed("add-host label no-cache platform quiet shm-size target ulimit", option.name))
      words.push_back(option.word());
  }
  // The label makes the image differ from any of the user's, which removing the tag could otherwise delete.
  const auto tag = job.group().new_image_tag();
  words.insert(words.end(), {"--force-rm", "--label=" + job.label(), "--tag=" + tag});
  std::ranges::move(TRY(source_words(call, scratch.path())), std::back_inserter(words));
  const auto command = engine.command(std::move(words), std::move(variables));
  const int status = TRY(engine.is_podman ? call.caller.run_podman_build(command) : call.caller.run(command));
  if (status != 0) return status;

  const auto id = TRY(job.image_id(tag));
  job.images().add({"", tag, id});
  for (const auto& name : call.parsed.values("tag")) job.images().add({name, tag, id});
  return 0;
}

}  // namespace wheelmill::agent
