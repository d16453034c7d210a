#include "compile/launcher/context.hpp"

namespace wheelmill::compile {

std::string LaunchContext::known_calls() const {
  return settings.ledger.empty() ? "" : settings.ledger + "/calls";
}

std::unique_ptr<KeyClaim> LaunchContext::claim_key(const std::string& key, CpuSlot& slot,
                                                   const std::function<void()>& before_waiting) const {
  auto claim = storage.claim(key, IfClaimed::give_up);
  if (claim && *claim == nullptr) {
    if (before_waiting) before_waiting();
    slot.wait(WaitReason::same_compile, [&] { claim = storage.claim(key, IfClaimed::wait); });
  }
  return claim ? std::move(*claim) : nullptr;
}

}  // namespace wheelmill::compile
