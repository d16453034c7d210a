#include "compile/launcher/remote_lookup.hpp"

#include <chrono>

#include "compile/heartbeat.hpp"
#include "compile/launcher/phase_run.hpp"
#include "compile/remote/helper_socket.hpp"

namespace wheelmill::compile {
namespace {

// A small host file is uploaded only if it took at least this long to compile.
constexpr uint64_t costly_milliseconds = 2000;
// While this machine has other files to compile, a result is not urgent. So it is asked for only this often.
constexpr auto poll_interval_when_busy = std::chrono::minutes(5);

}  // namespace

RemoteLookup::RemoteLookup(const LaunchContext& context, const Plan& plan, Lookup& lookup, CpuSlot& slot,
                           std::string source, bool is_for_gpu)
    : context_(context),
      plan_(plan),
      lookup_(lookup),
      slot_(slot),
      request_{.source = std::move(source),
               .is_costly = is_for_gpu || !has_short_text(lookup.key()),
               .sees_whole_queue = context.settings.sees_whole_queue} {}

RemoteLookup::~RemoteLookup() {  // NOLINT(bugprone-exception-escape): only when memory runs out.
  if (!renewals_.joinable()) return;
  renewals_ = {};
  ask_helper(context_.settings.helper, ReleaseClaim{request_.key});
}

// Whether an object fits every Python and every checkout is known only after its compile. So the first cell
// uploads under the most widely shared key, whatever it made. A cell that cannot use that object continues
// with the next key.
std::optional<FoundEntry> RemoteLookup::find_or_claim() {
  const auto& key = lookup_.key();
  // Host code that has `__FILE__`, as in any `assert`, gives each checkout its own keys for the object.
  if (key.host_path_use != PathUse::none && lookup_.complete_key()) {
    request_.key = device_code_key(plan_, key);
    request_.is_for_any_checkout = true;
    if (!import_or_claim()) return std::nullopt;
    if (auto found = lookup_.find_entry()) return found;
    request_.is_for_any_checkout = false;
  }
  for (const bool is_for_any_python : {true, false}) {
    if (is_for_any_python && !key.any_python) continue;
    is_for_any_python_ = is_for_any_python;
    for (const bool is_local : {false, true}) {
      if (!is_local && key.embeds_paths) continue;
      request_.key = lookup_.place(is_local, is_for_any_python).digest;
      if (!import_or_claim()) return std::nullopt;
      if (auto found = lookup_.find_entry()) return found;
      if (is_for_any_python && lookup_.recall_python_use()) break;
    }
  }
  return std::nullopt;
}

bool RemoteLookup::import_or_claim() {
  const auto reply = fetch();
  if (reply.kind == HelperReply::Kind::not_kept) return true;
  may_upload_ = reply.may_upload;
  if (reply.kind == HelperReply::Kind::claimed) {
    renewals_ = repeat_every(claim_renewal_seconds,
                             [this] { ask_helper(context_.settings.helper, RenewClaim{request_.key}); });
  }
  if (reply.kind != HelperReply::Kind::hit) return false;
  context_.scoped_storage->note_download();
  return static_cast<bool>(import_bundle(reply.bundle, context_.storage));
}

// The device phases are larger than the object. So they are uploaded only if some cell may ask for this key,
// and be unable to use the object.
bool RemoteLookup::needs_device_code(const EntryPlace& place) const {
  if (request_.is_for_any_checkout || (is_for_any_python_ && !place.is_for_any_python)) return true;
  return place.digest != request_.key && lookup_.key().host_path_use == PathUse::none;
}

HelperReply RemoteLookup::fetch() {
  for (request_.has_cpu = true;;) {
    if (request_.has_cpu) slot_.reserve_for_light_work(false);
    auto reply = ask_helper(context_.settings.helper, request_).value_or(HelperReply{});
    request_.has_cpu = reply.kind == HelperReply::Kind::unclaimed;
    if (reply.kind == HelperReply::Kind::wait) {
      wait(reply.wait_milliseconds);
    } else if (!request_.has_cpu) {
      return reply;
    }
  }
}

void RemoteLookup::wait(uint64_t milliseconds) {
  // The preprocessed text takes megabytes, and is needed again only if the other machine fails.
  lookup_.key().passes = {};
  slot_.wait(WaitReason::other_machine, [&] {
    const auto deadline = std::chrono::steady_clock::now() + poll_interval_when_busy;
    std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
    while (is_saturated(context_.settings.ledger) && std::chrono::steady_clock::now() < deadline)
      std::this_thread::sleep_for(std::chrono::milliseconds(500));
  });
}

void RemoteLookup::upload(const EntryPlace& place, uint64_t milliseconds,
                          const std::vector<StorageAddress>& device_code) {
  const bool has_claim = renewals_.joinable();
  const bool is_worth_it = has_claim || request_.is_costly || milliseconds >= costly_milliseconds;
  if (!may_upload_ || !is_worth_it) return;
  std::vector<StorageAddress> addresses;
  if (needs_device_code(place)) {
    addresses = device_code;
    if (lookup_.key().any_python) addresses.emplace_back(Section::notes, python_note_key(lookup_.key()));
  }
  addresses.emplace_back(Section::entries, place.digest);
  const UploadBundle request{request_.key, make_bundle(context_.storage, addresses),
                             request_.is_costly ? "" : request_.source};
  if (ask_helper(context_.settings.helper, request)) renewals_ = {};
}

void RemoteLookup::discard() { ask_helper(context_.settings.helper, UploadBundle{request_.key}); }

}  // namespace wheelmill::compile
