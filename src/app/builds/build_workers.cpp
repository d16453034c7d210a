#include "app/builds/build_workers.hpp"

#include "app/config/installation.hpp"
#include "compile/hasher.hpp"

namespace wheelmill::app {

Result<std::unique_ptr<BuildWorkers>> BuildWorkers::start(std::vector<backend::Runner> runners,
                                                          const Settings& settings, const std::string& socket,
                                                          Tell tell) {
  std::unique_ptr<BuildWorkers> workers(new BuildWorkers(std::move(tell)));
  const auto agent = TRY(agent_directory()) + "/wheelmill-agent";
  workers->pool_ =
      std::make_unique<pool::Pool>(pool::PoolSettings{std::move(runners), agent, settings.cache_directory},
                                   std::bind_front(&BuildWorkers::take, workers.get()));
  workers->server_ = TRY(pool::PoolServer::start(*workers->pool_, socket));
  return workers;
}

void BuildWorkers::take(const store::Event& event) {
  const auto* note = std::get_if<store::Note>(&event);
  if (note != nullptr && note->passing) return tell_(note->text);
  const std::lock_guard lock(mutex_);
  if (note != nullptr) ending_.summary.push_back(note->text);
  if (const auto* load = std::get_if<store::WorkerLoad>(&event)) load_ = *load;
  if (std::holds_alternative<store::WorkerUsed>(event))
    ending_.workers.push_back({.time_ms = compile::now_ns() / 1'000'000, .event = event});
}

store::WorkerLoad BuildWorkers::load() const {
  const std::lock_guard lock(mutex_);
  return load_;
}

BuildWorkers::Ending BuildWorkers::finish() {
  server_.reset();
  pool_->finish();
  return ending_;
}

}  // namespace wheelmill::app
