// Tests a remote store for `wheelmill doctor`, with the same requests that a build would send.
#pragma once

#include "remote/policy.hpp"
#include "remote/stores/store.hpp"

namespace wheelmill::remote {

// Says what works. It writes two small values, if the policy allows writing.
Result<std::string> examine_store(std::unique_ptr<Store> store, const Policy& policy);

}  // namespace wheelmill::remote
