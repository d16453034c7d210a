// The workers of a build under `exec --compile-on`, and what they have reported so far.
#pragma once

#include <memory>
#include <mutex>

#include "app/config/settings.hpp"
#include "pool/pool_server.hpp"
#include "store/runs/history.hpp"

namespace wheelmill::app {

class BuildWorkers {
 public:
  using Tell = std::function<void(const std::string&)>;

  // Only the user may have access to the directory of `socket`. This starts threads, so block signals first.
  // `tell` gets what the user should know at once, from any thread.
  static Result<std::unique_ptr<BuildWorkers>> start(std::vector<backend::Runner> runners,
                                                     const Settings& settings, const std::string& socket,
                                                     Tell tell);

  store::WorkerLoad load() const;

  struct Ending {
    Strings summary;
    std::vector<store::PastEvent> workers;
  };
  // Cancels the tasks that are left, and gives the workers back.
  Ending finish();

 private:
  explicit BuildWorkers(Tell tell) : tell_(std::move(tell)) {}
  void take(const store::Event& event);

  Tell tell_;
  mutable std::mutex mutex_;
  store::WorkerLoad load_;
  Ending ending_;
  std::unique_ptr<pool::Pool> pool_;
  std::unique_ptr<pool::PoolServer> server_;
};

}  // namespace wheelmill::app
