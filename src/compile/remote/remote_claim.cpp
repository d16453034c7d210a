#include "compile/remote/remote_claim.hpp"

#include <chrono>

#include "compile/heartbeat.hpp"
#include "compile/remote/helper_calls.hpp"

namespace wheelmill::compile {
namespace {

// While this machine has other files to compile, a result is not urgent. So it is asked for only this often.
constexpr auto poll_interval_when_busy = std::chrono::minutes(5);

}  // namespace

RemoteClaim::RemoteClaim(const LaunchContext& context, CpuSlot& slot, FetchBundle request,
                         std::function<void()> before_waiting)
    : context_(context),
      slot_(slot),
      request_(std::move(request)),
      before_waiting_(std::move(before_waiting)) {
  request_.sees_whole_queue = context.settings.sees_whole_queue;
}

RemoteClaim::~RemoteClaim() {  // NOLINT(bugprone-exception-escape): only when memory runs out.
  if (!renewals_.joinable()) return;
  renewals_ = {};
  ask_helper(context_.settings.helper, ReleaseClaim{request_.key});
}

bool RemoteClaim::import_or_claim() {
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

HelperReply RemoteClaim::fetch() {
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

void RemoteClaim::wait(uint64_t milliseconds) {
  if (before_waiting_) before_waiting_();
  slot_.wait(WaitReason::other_machine, [&] {
    const auto deadline = std::chrono::steady_clock::now() + poll_interval_when_busy;
    std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
    while (is_saturated(context_.settings.ledger) && std::chrono::steady_clock::now() < deadline)
      std::this_thread::sleep_for(std::chrono::milliseconds(500));
  });
}

void RemoteClaim::upload(const std::vector<StorageAddress>& addresses) {
  if (!may_upload_) return;
  const UploadBundle upload{request_.key, make_bundle(context_.storage, addresses),
                            request_.is_costly ? "" : request_.source};
  if (ask_helper(context_.settings.helper, upload)) renewals_ = {};
}

void RemoteClaim::discard() const { ask_helper(context_.settings.helper, UploadBundle{request_.key}); }

}  // namespace wheelmill::compile
