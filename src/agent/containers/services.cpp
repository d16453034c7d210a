#include "agent/containers/services.hpp"

#include <thread>

namespace wheelmill::agent {
namespace {

using namespace std::chrono_literals;

// Returns how long docker would wait before it reports the service as unhealthy, or nullopt if the service
// has no health check.
Result<std::optional<std::chrono::nanoseconds>> health_timeout(const ContainerEngine& engine,
                                                               const Service& service) {
  const auto check =
      TRY(engine.ask({"inspect",
                      "--format={{with .Config.Healthcheck}}{{json .StartPeriod}} {{json .Interval}} "
                      "{{json .Retries}} {{json .Test}}{{end}}",
                      service.id}));
  const auto words = split_words(check);
  if (words.size() < 4 || words[3] == R"(["NONE"])" || words[3] == "null") return std::nullopt;
  const auto number = [&](size_t index, int64_t fallback) {
    const auto given = parse_integer(words[index]).value_or(0);
    return given > 0 ? given : fallback;
  };
  return std::chrono::nanoseconds(number(0, 0) +
                                  (number(1, std::chrono::nanoseconds(30s).count()) * number(2, 3)));
}

Result<> wait_until_healthy(const ContainerEngine& engine, const Service& service, const OutputSink& print,
                            const std::stop_token& stop) {
  const auto timeout = TRY(health_timeout(engine, service));
  if (!timeout) return {};
  print(fmt::format("Waiting for the health check of the service {}\n", service.name));
  const auto deadline = std::chrono::steady_clock::now() + *timeout;
  while (!stop.stop_requested()) {
    // podman schedules health checks with systemd timers, and a machine may have no systemd. So run them
    // here.
    const bool is_past_deadline = std::chrono::steady_clock::now() >= deadline;
    const bool passed = engine.is_podman && engine.ask({"healthcheck", "run", service.id}, stop);
    const auto state =
        passed ? "true healthy"
               : TRY(engine.ask(
                     {"inspect", "--format={{.State.Running}} {{.State.Health.Status}}", service.id}));
    if (state == "true healthy") {
      print(fmt::format("The service {} is healthy\n", service.name));
      return {};
    }
    if (state.starts_with("false") || (engine.is_podman ? is_past_deadline : state == "true unhealthy")) {
      show_service_log(engine, service, print);
      const auto checks =
          engine
              .ask({"inspect", "--format={{range .State.Health.Log}}{{println .Output}}{{end}}", service.id})
              .value_or("");
      if (!checks.empty())
        print(fmt::format("Output of the last health check: {}\n", split_lines(checks).back()));
      return fail("the service {} {}", service.name,
                  state.starts_with("false") ? "has stopped" : "is unhealthy");
    }
    std::this_thread::sleep_for(250ms);
  }
  return fail("the job was cancelled");
}

// Parses lines such as "6379/tcp -> 127.0.0.1:32768".
StringMap published_ports(std::string_view listing) {
  StringMap ports;
  for (const auto line : split_lines(listing)) {
    if (line.contains("->")) ports.emplace(line.substr(0, line.find('/')), line.substr(line.rfind(':') + 1));
  }
  return ports;
}

}  // namespace

Result<Services> start_services(const JobSpec& spec, ContainerGroup& group, const OutputSink& print,
                                const std::stop_token& stop) {
  if (spec.services.empty()) return Services{};
  if (spec.offline && spec.isolation != Isolation::container) {
    return fail("with --offline, only a job that runs in a `container` can reach its services")
        .help("remove --offline");
  }
  Services services{TRY(group.make_network(stop))};
  const auto& engine = *group.engine();
  for (const auto& container : spec.services) {
    print(fmt::format("Starting the service {} from {}\n", container.name, container.image));
    const auto id = TRY(
        group.create(group.name_for(fmt::format("service-{}", services.running.size())), container,
                     {"--network=" + services.network, "--network-alias=" + container.name}, print, stop));
    TRY(engine.ask({"start", id}));
    services.running.push_back(
        {container.name, id,
         container.ports.empty() ? StringMap{} : published_ports(engine.ask({"port", id}).value_or(""))});
    // podman provides no DNS on an offline network, so the service's address goes into /etc/hosts.
    const auto address =
        engine.ask({"inspect", "--format={{range .NetworkSettings.Networks}}{{.IPAddress}}{{end}}", id});
    if (address && !address->empty())
      services.host_options.push_back(fmt::format("--add-host={}:{}", container.name, *address));
  }
  for (const auto& service : services.running) TRY(wait_until_healthy(engine, service, print, stop));
  return services;
}

void show_service_log(const ContainerEngine& engine, const Service& service, const OutputSink& print) {
  const auto status =
      engine.ask({"inspect", "--format={{if not .State.Running}}{{.State.ExitCode}}{{end}}", service.id})
          .value_or("");
  if (!status.empty())
    print(fmt::format("warning: the service {} has stopped, with status {}\n", service.name, status));
  print(fmt::format("Last log lines of the service {}:\n", service.name));
  best_effort(engine.stream({"logs", "--tail=200", service.id}, print, {}));
}

}  // namespace wheelmill::agent
