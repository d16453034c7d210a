// `wheelmill serve`: serves a package index until it is interrupted.
#include <memory>
#include <mutex>

#include "cli/signals.hpp"
#include "cli/wheel_sources.hpp"
#include "index/routes.hpp"
#include "index/server.hpp"

namespace wheelmill::cli {
namespace {

struct ServeArguments {
  index::Sources sources;
  std::string host = "127.0.0.1";
  std::string port = "8080";
};

Result<int> serve_index(const ServeArguments& arguments) {
  const auto listener = TRY(index::listen_on(arguments.host, arguments.port));
  index::Cataloguer cataloguer(TRY(complete_sources(arguments.sources)), print_warning);
  const auto first = TRY(cataloguer.load());
  const Signals signals;
  auto text = fmt::format("Serving {} at {}\n", count_of(first->files.size(), "file"), listener.url);
  for (const auto& [name, projects] : first->indexes) text += fmt::format("  {}{}/\n", listener.url, name);
  TRY(print(text));

  std::mutex mutex;
  index::serve(listener, signals.interruption().cancel, [&](const forge::Request& request) {
    // For each request, so that a wheel is there as soon as a run has published it.
    std::unique_lock lock(mutex);
    const auto catalog = cataloguer.load();
    lock.unlock();
    if (catalog) return index::respond(**catalog, request);
    print_warning(catalog.error());
    return forge::text_response(503, "text/plain", "the wheels cannot be listed\n");
  });
  return exit_interrupted;
}

}  // namespace

Command serve_command() {
  const auto arguments = std::make_shared<ServeArguments>();
  return {"serve", "Serve a pip index, with a sub-index for each CUDA and torch pair",
          with_source_options(
              arguments->sources,
              {{"--host", "ADDRESS", "Where to listen; by default 127.0.0.1", &arguments->host},
               {"--port", "PORT", "By default 8080; 0 takes any that is free", &arguments->port}}),
          [arguments] { return serve_index(*arguments); }};
}

}  // namespace wheelmill::cli
