// The docker subcommands that act on containers that the job has already created.
#include <algorithm>

#include "agent/docker/container_cache.hpp"
#include "agent/docker/subcommands.hpp"

namespace wheelmill::agent {
namespace {

Result<Strings> words_with_containers(const SubcommandCall& call) {
  auto words = call.engine_words();
  for (const auto& name : call.parsed.operands) {
    // The second operand of `port` is a port.
    const bool is_port = call.name == "port" && words.size() > 1 && parse_ports(name);
    words.push_back(is_port ? name : TRY(call.job.find_container(name)).name);
  }
  return words;
}

// Even without a terminal, podman would treat a certain two-byte sequence in the input as "detach".
void keep_input_intact(const SubcommandCall& call, Strings& words) {
  if (call.job.engine().is_podman && call.parsed.has("interactive"))
    words.insert(words.begin() + 1, "--detach-keys=");
}

// Keeps the end of the path, because `cp` gives a meaning to a final "/" or "/.".
Result<std::string> copy_operand(const SubcommandCall& call, const std::string& operand, bool is_target) {
  if (operand == "-") return operand;
  const size_t colon = operand.find(':');
  if (colon != std::string::npos && !operand.starts_with('/') && !operand.starts_with('.'))
    return TRY(call.job.find_container(operand.substr(0, colon))).name + operand.substr(colon);

  const auto last = operand.substr(operand.rfind('/') + 1);
  std::string rest = last == "." || last == ".." ? "/." : last.empty() ? "/" : "";
  const auto found = call.caller.ask(operand);
  if (!found && !is_target) return std::unexpected(found.error());
  auto path = found ? found->real : normal_path(operand);
  // A source keeps its name, and a target may not exist yet. So the engine gets a name in the parent.
  if (!found || !found->is_directory || (!is_target && rest != "/.")) {
    rest.insert(0, "/" + file_name(path));
    path = path.contains('/') ? parent_path(path) : ".";
  }
  const auto located = TRY(call.job.paths().locate(call.job.engine(), call.caller, path));
  if (is_target && !located.writable)
    return fail("cannot copy to {}: it is read-only for containers", operand);
  // The job could not follow this link, and the engine would follow it on the machine.
  if (is_target && read_link(normal_path(located.path + rest)))
    return fail("cannot copy to {}: it is a symbolic link to a missing file", operand);
  return located.path + rest;
}

}  // namespace

Result<int> docker_on_containers(const SubcommandCall& call) {
  return call.job.show(call.caller, TRY(words_with_containers(call)));
}

Result<int> docker_attach(const SubcommandCall& call) {
  if (call.name == "start" && !call.parsed.has("attach") && !call.parsed.has("interactive"))
    return docker_on_containers(call);
  auto words = TRY(words_with_containers(call));
  keep_input_intact(call, words);
  return call.caller.run(call.job.engine().command(std::move(words)));
}

Result<int> docker_exec(const SubcommandCall& call) {
  const auto& operands = call.parsed.operands;
  const auto container = TRY(call.job.find_container(operands.front()));
  auto variables = TRY(variables_of(call));
  // A step may pass on its whole environment. The container's own settings of the cache must stay.
  std::erase_if(variables, [](const auto& variable) {
    const auto& [name, value] = variable;
    return name.starts_with("WHEELMILL_") || (name == "LD_PRELOAD" && value.contains(hook_name));
  });
  const auto scratch = TRY(TemporaryDirectory::create(call.job.group().job_directory()));
  StringMap passed_on;
  auto words = TRY(ContainerEngine::environment_options(variables, scratch.path(), passed_on));
  words.insert(words.begin(), "exec");
  keep_input_intact(call, words);
  for (const auto& option : call.parsed.options) {
    if (!is_listed("env env-file", option.name)) words.push_back(option.word());
  }
  words.push_back(container.name);
  if (container.has_cache && needs_launcher(operands[1]))
    std::ranges::move(launcher_words(), std::back_inserter(words));
  words.insert(words.end(), operands.begin() + 1, operands.end());
  return call.caller.run(call.job.engine().command(std::move(words), std::move(passed_on)));
}

Result<int> docker_cp(const SubcommandCall& call) {
  const auto& operands = call.parsed.operands;
  if (operands.size() != 2) return fail("`cp` needs exactly 2 arguments");
  Strings words{"cp", TRY(copy_operand(call, operands[0], false)),
                TRY(copy_operand(call, operands[1], true))};
  if (call.parsed.has("archive")) words.insert(words.begin() + 1, "--archive");
  return call.caller.run(call.job.engine().command(std::move(words)));
}

Result<int> docker_rm(const SubcommandCall& call) {
  const bool is_forced = call.parsed.has("force");
  int status = 0;
  for (const auto& name : call.parsed.has("all") ? call.job.container_ids() : call.parsed.operands) {
    const auto container = call.job.find_container(name);
    if (!container) {
      call.caller.print_error(render(container.error()));
      if (!is_forced) status = 1;
      continue;
    }
    // Nothing would remove the container's anonymous volumes later.
    Strings words{"rm", "--volumes", container->name};
    if (is_forced) words.emplace_back("--force");
    if (is_forced && call.job.engine().is_podman) words.emplace_back("--time=0");
    if (TRY(call.job.show(call.caller, words)) == 0) {
      call.job.forget_container(container->name);
    } else {
      status = 1;
    }
  }
  return status;
}

Result<int> docker_ps(const SubcommandCall& call) {
  auto words = call.engine_words();
  for (auto& word : words) {
    for (const std::string anchor : {"--filter=name=^/", "--filter=name=^"}) {
      if (!word.starts_with(anchor)) continue;
      word = "--filter=name=" + call.job.name_prefix() + word.substr(anchor.size());
    }
  }
  words.push_back("--filter=label=" + call.job.label());
  return call.job.show(call.caller, words);
}

Result<int> docker_inspect(const SubcommandCall& call) {
  const auto type = call.name == "inspect" ? call.parsed.value("type") : parent_path(call.name);
  Strings words{"inspect"};
  if (const auto format = call.parsed.value("format"); !format.empty()) words.push_back("--format=" + format);
  for (const auto& name : call.parsed.operands) {
    const auto container = call.job.find_container(name);
    const auto image = call.job.images().find(name);
    if (container && type != "image") {
      words.push_back(container->id);
    } else if (image && type != "container") {
      words.push_back(image->id);
    } else {
      return fail("No such {}: {}", type.empty() ? "object" : type, name)
          .help("a job sees only its own containers, and the images that it has pulled, run or built");
    }
  }
  return call.job.show(call.caller, words);
}

}  // namespace wheelmill::agent
