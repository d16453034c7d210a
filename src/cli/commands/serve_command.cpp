// `wheelmill serve`: serves a package index and the history of runs until it is interrupted.
#include <memory>
#include <mutex>

#include "cli/commands/served_runs.hpp"
#include "cli/options/wheel_sources.hpp"
#include "cli/terminal/output.hpp"
#include "cli/terminal/signals.hpp"
#include "http/server.hpp"
#include "index/routes.hpp"

namespace wheelmill::cli {
namespace {

struct ServeArguments {
  index::Sources sources;
  std::string host = "127.0.0.1";
  std::string port = "8080";
  std::string runs_for = "me";
  Strings host_names;
};

Result<int> serve_index(const ServeArguments& arguments) {
  RunsAudience audience{TRY(parse_audience(arguments.runs_for)), arguments.host_names};
  audience.host_names.push_back(arguments.host);
  const auto listener = TRY(http::listen_on(arguments.host, arguments.port));
  index::CatalogBuilder cataloguer(TRY(complete_sources(arguments.sources)), print_warning);
  auto wait = waiting_for("the wheels to be hashed");
  const auto first = TRY(cataloguer.load());
  wait = {};
  const Signals signals;
  auto text = fmt::format("Serving {} at {}\n", count_of(first->files.size(), "file"), listener.url);
  for (const auto& [name, projects] : first->indexes) text += fmt::format("  {}{}/\n", listener.url, name);
  if (audience.who != RunsAudience::Who::nobody) {
    text += fmt::format("Runs and their logs, for {}: {}runs/\n",
                        audience.who == RunsAudience::Who::me ? "you alone" : "anyone who can connect",
                        listener.url);
  }
  TRY(print(text));

  std::mutex mutex;
  http::serve(listener, signals.interruption().cancel,
              [&](const http::Request& request, const Fd& connection) {
                if (is_for_runs(request)) return respond_with_runs(audience, request, connection);
                const bool link_to_runs =
                    index::is_picker_request(request) && admit(audience, request, connection).has_value();
                // The catalog is loaded for each request, so that a wheel appears as soon as a run has
                // published it.
                std::unique_lock lock(mutex);
                const auto catalog = cataloguer.load();
                lock.unlock();
                if (catalog) return index::respond(**catalog, request, link_to_runs);
                print_warning(catalog.error());
                return http::text_response(503, "text/plain", "the wheels cannot be listed\n");
              });
  return exit_interrupted;
}

}  // namespace

Command serve_command() {
  const auto arguments = std::make_shared<ServeArguments>();
  return {
      .name = "serve",
      .description = "Serve the reports of runs, and a pip index for each CUDA and torch pair",
      .options = with_source_options(
          arguments->sources,
          {{"--host", "ADDRESS", "The address to listen on; by default 127.0.0.1", &arguments->host},
           {"--port", "PORT", "The port to listen on; by default 8080; 0 picks a free port",
            &arguments->port},
           {"--runs-for", "WHO", "Who may read runs and logs: me (the default), anyone or nobody",
            &arguments->runs_for},
           {"--allow-host", "NAME", "Also serve runs to requests for this host name; can be repeated",
            &arguments->host_names}}),
      .examples = {{"Serve the wheels of the local releases", ""},
                   {"Serve a directory of wheels, to other machines too", "dist --host 0.0.0.0 --port 8000"}},
      .run = [arguments] { return serve_index(*arguments); },
  };
}

}  // namespace wheelmill::cli
