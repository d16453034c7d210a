#include "app/remote_cache.hpp"

#include "base/process.hpp"

namespace wheelmill::app {

RemoteCache open_remote_cache(const remote::Choice& choice, const remote::Trigger& trigger,
                              const std::function<void(const std::string&)>& warn) {
  RemoteCache cache{remote::policy_for(choice, trigger)};
  if (choice.url.empty()) return cache;
  if (auto store = remote::open_store(choice.url, current_environment())) {
    cache.helper = std::make_unique<remote::Helper>(*std::move(store), choice.url, cache.policy, warn);
  } else {
    warn(remote::describe_problem(choice.url, store.error().message));
  }
  return cache;
}

}  // namespace wheelmill::app
