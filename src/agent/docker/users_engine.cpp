#include "agent/docker/users_engine.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "agent/docker/container_cache.hpp"

namespace wheelmill::agent {
namespace {

// A call whose subcommand has been found.
struct EngineCall {
  ContainerEngine engine;
  Strings& words;  // The whole command line.
  size_t start;    // The index of the first word after the subcommand.

  Result<ParsedArguments> parse(const OptionSyntax& syntax) const {
    auto parsed = TRY(parse_arguments(std::span(words).subspan(start), syntax));
    if (parsed.operands.empty() || parsed.has("help")) return fail("the call names no image or container");
    return parsed;
  }
  void insert(size_t index, const Strings& added) const {
    words.insert(words.begin() + static_cast<ptrdiff_t>(index), added.begin(), added.end());
  }
};

StringMap variables_set_by(const ParsedArguments& parsed) {
  Strings lines;
  for (const auto& file : parsed.values("env-file")) {
    // A pipe can be read only once.
    const auto text = is_file(file) ? read_file(file).value_or("") : "";
    for (const auto line : split_lines(text)) lines.emplace_back(line);
  }
  std::ranges::move(parsed.values("env"), std::back_inserter(lines));
  return parse_assignments(std::vector<std::string_view>(lines.begin(), lines.end()), current_environment());
}

// The test of the hook needs the image, so this makes the pull that the call itself would make.
bool fetch_image(const ContainerEngine& engine, const ParsedArguments& parsed) {
  const auto& image = parsed.operands.front();
  if (engine.ask({"image", "inspect", "--format={{.Id}}", image})) return true;
  if (parsed.value("pull") == "never") return false;
  Strings pull{"pull", image};
  for (const auto& option : parsed.options) {
    if (is_listed("arch authfile creds os platform quiet tls-verify variant", option.name))
      pull.push_back(option.word());
  }
  const auto nothing = open_file("/dev/null", O_RDONLY);
  if (!nothing) return false;
  const auto process = spawn(engine.command(pull), {nothing->get(), STDERR_FILENO, STDERR_FILENO});
  return process && wait_for(*process).value_or(1) == 0;
}

Result<> extend_create(const EngineCall& call, const StringMap& machine_paths) {
  const auto parsed = TRY(call.parse(create_syntax));
  if (parsed.has("rootfs") || !fetch_image(call.engine, parsed)) return {};
  const auto& image = parsed.operands.front();
  const auto cache = lend_cache(call.engine, {image, parsed.options, variables_set_by(parsed),
                                              current_environment(), [&](const std::string& directory) {
                                                best_effort(make_directories(directory));
                                                return value_or(machine_paths, directory, directory);
                                              }});
  if (!cache) return {};

  size_t place = call.words.size() - parsed.operands.size();
  if (parsed.operands.size() > 1 && needs_launcher(parsed.operands[1]) &&
      parsed.values("entrypoint").empty() && !has_entrypoint(call.engine, image))
    call.insert(place + 1, launcher_words());
  if (call.words[place - 1] == "--") --place;
  // These come after the call's own options, and so replace any copy of the build's variables.
  auto added = cache->mounts;
  for (const auto& [name, value] : cache->variables) added.push_back(fmt::format("--env={}={}", name, value));
  call.insert(place, added);
  return {};
}

// Returns the container's LD_PRELOAD if the container has the cache.
Result<std::string> hooked_preload(const ContainerEngine& engine, const std::string& container) {
  const auto text = TRY(
      engine.ask({"container", "inspect", "--format={{range .Config.Env}}{{println .}}{{end}}", container}));
  const auto variables = parse_assignments(split_lines(text), {});
  if (value_or(variables, "WHEELMILL_LAUNCHER") != launcher_words().front())
    return fail("the container has no compile cache");
  return value_or(variables, "LD_PRELOAD");
}

Result<> extend_exec(const EngineCall& call) {
  const auto parsed = TRY(call.parse({"detach help interactive privileged tty",
                                      "d=detach e=env i=interactive t=tty u=user w=workdir", false}));
  if (parsed.operands.size() < 2 || !needs_launcher(parsed.operands[1])) return {};
  TRY(hooked_preload(call.engine, parsed.operands.front()));
  call.insert(call.words.size() - parsed.operands.size() + 1, launcher_words());
  return {};
}

// An image that is made from a container keeps its variables, but would lack the hook that they name.
Result<> extend_commit(const EngineCall& call) {
  const auto parsed = TRY(call.parse({"help include-volumes no-pause pause quiet squash",
                                      "a=author c=change f=format m=message p=pause q=quiet s=squash"}));
  const auto preload = without_hook(TRY(hooked_preload(call.engine, parsed.operands.front())));
  call.insert(call.start, {"--change=ENV LD_PRELOAD=" + preload, "--change=ENV WHEELMILL_LAUNCHER="});
  return {};
}

Result<> extend_call(const std::string& program, Strings& words, const StringMap& machine_paths) {
  const auto global = TRY(parse_arguments(std::span(words).subspan(1), global_syntax));
  size_t at = words.size() - global.operands.size();
  const ContainerEngine engine{program, file_name(real_path(program).value_or(program)).starts_with("podman"),
                               Strings(words.begin() + 1, words.begin() + static_cast<ptrdiff_t>(at))};
  if (at < words.size() && words[at] == "container") ++at;
  if (at >= words.size()) return {};
  const EngineCall call{engine, words, at + 1};
  if (is_listed("create run", words[at])) return extend_create(call, machine_paths);
  if (words[at] == "exec") return extend_exec(call);
  return words[at] == "commit" ? extend_commit(call) : Result<>();
}

}  // namespace

Command with_compile_cache(Command call, const StringMap& machine_paths) {
  auto environment = current_environment();
  if (value_or(environment, "WHEELMILL_LAUNCHER").empty()) return call;
  best_effort(extend_call(call.program, call.arguments, machine_paths));
  // The engine gets no hook. It would otherwise hand it to a container through `--env LD_PRELOAD`. And if
  // `docker` is a script that starts podman, the hook would catch the same call again.
  environment.erase("WHEELMILL_LAUNCHER");
  environment["LD_PRELOAD"] = without_hook(value_or(environment, "LD_PRELOAD"));
  if (environment["LD_PRELOAD"].empty()) environment.erase("LD_PRELOAD");
  call.environment = std::move(environment);
  return call;
}

}  // namespace wheelmill::agent
