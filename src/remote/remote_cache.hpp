// Opens the remote store that the user has chosen, for `run`, `exec` and `cache serve`.
#pragma once

#include <functional>
#include <memory>

#include "remote/helper.hpp"

namespace wheelmill::remote {

struct RemoteCache {
  Policy policy;
  std::unique_ptr<Helper> helper;  // Null if no store is chosen, or if it cannot be opened.
};

// A store that cannot be opened is not an error. `warn` is called at most once, from any thread.
RemoteCache open_remote_cache(const Choice& choice, const Trigger& trigger,
                              const std::function<void(const std::string&)>& warn);

}  // namespace wheelmill::remote
