#include "remote/examine.hpp"

#include "base/files.hpp"
#include "remote/guarded_store.hpp"
#include "remote/names.hpp"

namespace wheelmill::remote {
namespace {

std::string_view help_for(const Fault& fault) {
  if (fault.kind == Fault::Kind::too_large)
    return "let the server accept larger uploads; in nginx, that is client_max_body_size";
  if (fault.message.contains("status 401") || fault.message.contains("status 403"))
    return "check the credentials. If they only allow reading, pass --remote-mode read";
  return "check the URL, and that the server is running and has free space";
}

}  // namespace

Result<std::string> examine_store(std::unique_ptr<Store> store, const Policy& policy) {
  GuardedStore guarded(std::move(store), [](const std::string& /*problem*/) {});
  const Names names(policy.scope, policy.attempt);
  const auto& [may_read, may_write] = policy.rights;
  const auto value = random_name();
  if (may_write) {
    if (const auto written = guarded.put(names.test(), value); !written) {
      return fail("cannot write to it: {}", written.error().message).help("{}", help_for(written.error()));
    }
  }
  if (!may_read) return fmt::format("it was not read, because {}", policy.limit_reason);
  const auto found = guarded.get({names.test()});
  if (!found)
    return fail("cannot read it: {}", found.error().message).help("check the URL and the credentials");
  if (!may_write) return fmt::format("it answers; nothing was written, because {}", policy.limit_reason);
  if (!*found || (*found)->value != value) {
    return fail("it did not return the value that was just written")
        .help("the credentials must allow reading, and no proxy may cache the answers");
  }

  const auto is_conditional = guarded.has_conditional_writes(names.probe());
  if (!is_conditional) return fail("cannot write a claim to it: {}", is_conditional.error().message);
  return *is_conditional
             ? "reading, writing and claims work"
             : "reading and writing work. It ignores conditional writes, so jobs cannot split their files";
}

}  // namespace wheelmill::remote
