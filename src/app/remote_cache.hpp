// Opens the remote store that the user has chosen, for `run`, `exec` and `cache serve`.
#pragma once

#include <functional>
#include <memory>

#include "remote/helper.hpp"

namespace wheelmill::app {

struct RemoteCache {
  remote::Policy policy;
  std::unique_ptr<remote::Helper> helper;  // Null if no store is chosen, or if it cannot be opened.
};

// A store that cannot be opened is not an error. `warn` is called at most once, from any thread.
RemoteCache open_remote_cache(const remote::Choice& choice, const remote::Trigger& trigger,
                              const std::function<void(const std::string&)>& warn);

}  // namespace wheelmill::app
