// A store in memory, with a quick pace, whose requests a test can make fail.
#pragma once

#include <functional>
#include <mutex>

#include "remote/stores/store.hpp"

namespace wheelmill::remote {

// What several machines have in common.
struct MemoryServer {
  std::mutex mutex;
  StringMap values;
  double silence = 1000;  // Only a test of a dead machine shortens this, so no other test depends on timing.
  // Returns the fault for a request, if it has one. Set it before the first request, or hold the mutex.
  std::function<std::optional<Fault>(std::string_view method, const std::string& name)> fault;
};

class MemoryStore final : public Store {
 public:
  explicit MemoryStore(MemoryServer& server) : server_(server) {}

  StoreResult<std::optional<Found>> get(const Strings& names, const std::stop_token& /*stop*/) override {
    const std::lock_guard lock(server_.mutex);
    for (size_t i = 0; i < names.size(); ++i) {
      TRY(check("get", names[i]));
      if (server_.values.contains(names[i])) return Found{i, server_.values[names[i]]};
    }
    return std::nullopt;
  }

  StoreResult<> put(const std::string& name, std::string value, const std::stop_token& /*stop*/) override {
    const std::lock_guard lock(server_.mutex);
    TRY(check("put", name));
    server_.values[name] = std::move(value);
    return {};
  }

  StoreResult<Creation> create(const std::string& name, std::string value,
                               const std::stop_token& /*stop*/) override {
    const std::lock_guard lock(server_.mutex);
    TRY(check("create", name));
    return server_.values.emplace(name, std::move(value)).second ? Creation::created : Creation::exists;
  }

  Pace pace() const override {
    return {.shortest_poll = 0.001,
            .longest_poll = 0.005,
            .poll_spacing = 0.001,
            .heartbeat = 0.01,
            .silence = server_.silence,
            .rate_limit_patience = 100,
            .first_pause = 0.01};
  }

 private:
  StoreResult<> check(std::string_view method, const std::string& name) const {
    if (const auto fault = server_.fault ? server_.fault(method, name) : std::nullopt)
      return std::unexpected(*fault);
    return {};
  }

  MemoryServer& server_;
};

}  // namespace wheelmill::remote
