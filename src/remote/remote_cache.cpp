#include "remote/remote_cache.hpp"

#include "base/process.hpp"

namespace wheelmill::remote {

RemoteCache open_remote_cache(const Choice& choice, const Trigger& trigger,
                              const std::function<void(const std::string&)>& warn) {
  RemoteCache cache{remote::policy_for(choice, trigger)};
  if (choice.url.empty()) return cache;
  if (auto store = open_store(choice.url, current_environment())) {
    cache.helper = std::make_unique<Helper>(*std::move(store), choice.url, cache.policy, warn);
  } else {
    warn(describe_problem(choice.url, store.error().message));
  }
  return cache;
}

}  // namespace wheelmill::remote
