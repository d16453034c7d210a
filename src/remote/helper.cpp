#include "remote/helper.hpp"

#include "base/codec.hpp"
#include "compile/heartbeat.hpp"
#include "compile/remote/helper_calls.hpp"
#include "compile/storage/cache_files.hpp"

namespace wheelmill::remote {

using compile::HelperReply;

Helper::Helper(std::unique_ptr<Store> store, std::string url, Policy policy,
               std::function<void(const std::string&)> warn)
    : url_(std::move(url)),
      policy_(std::move(policy)),
      names_(policy_.scope, policy_.attempt),
      store_(std::move(store),
             [this, warn = std::move(warn)](const std::string& problem) {
               warn(describe_problem(url_, problem));
               const std::lock_guard lock(mutex_);
               usage_.problem = problem;
             }),
      uploads_(store_, names_, std::bind_front(&Helper::end_upload, this)),
      list_writer_(compile::repeat_every(store_.pace().heartbeat, [this] { costly_sources_.save(); })) {}

std::string Helper::answer(std::string_view request, std::string_view cache_mode) {
  auto parsed = compile::parse_helper_request(request);
  // A key becomes a part of a URL.
  if (!parsed || !std::visit([](const auto& any) { return compile::is_key(any.key); }, *parsed)) return "";
  const auto rights = policy_.rights.limited_by(cache_mode);
  HelperReply reply;
  if (const auto* fetching = std::get_if<compile::FetchBundle>(&*parsed)) reply = fetch(*fetching, rights);
  if (auto* uploading = std::get_if<compile::UploadBundle>(&*parsed)) upload(std::move(*uploading), rights);
  if (const auto* renewal = std::get_if<compile::RenewClaim>(&*parsed)) claims_.renew(renewal->key);
  if (const auto* release = std::get_if<compile::ReleaseClaim>(&*parsed))
    claims_.release(release->key, false);
  return codec::encode(reply);
}

HelperReply Helper::fetch(const compile::FetchBundle& request, Rights rights) {
  // GitHub's cache is too small for the device phases, and its runners all have the same paths.
  if (request.is_for_any_checkout && url_ == github_store_url) return {HelperReply::Kind::not_kept};
  HelperReply reply;
  if (rights.may_read && !request.is_costly && !costly_sources_.contains(request.source)) {
    const std::lock_guard lock(mutex_);
    ++usage_.cheap;
  } else if (auto bundle = rights.may_read ? uploads_.pending(request.key) : std::nullopt) {
    reply = {HelperReply::Kind::hit, *std::move(bundle)};
  } else if (rights.may_read) {
    reply = watch(request, rights);
  }
  reply.may_upload = rights.may_write;
  return reply;
}

HelperReply Helper::watch(const compile::FetchBundle& request, Rights rights) {
  std::unique_lock lock(mutex_);
  auto earlier = waiting_.extract(request.key);
  if (!earlier) ++usage_.looked_up;
  lock.unlock();
  auto watch = earlier ? std::move(earlier.mapped())
                       : std::make_unique<ClaimWatch>(coordination_, request.key, rights.may_write);
  auto reply = watch->next(request.has_cpu);

  lock.lock();
  if (reply.kind == HelperReply::Kind::wait || reply.kind == HelperReply::Kind::unclaimed) {
    if (watch->has_waited() && !request.sees_whole_queue) usage_.waited_in_short_queue = true;
    waiting_.emplace(request.key, std::move(watch));
    return reply;
  }
  const bool is_hit = reply.kind == HelperReply::Kind::hit;
  if (is_hit) ++usage_.downloaded;
  if (watch->has_waited()) ++usage_.waited;
  if (watch->has_waited() && !is_hit) ++usage_.taken_over;
  return reply;
}

void Helper::upload(compile::UploadBundle request, Rights rights) {
  if (!rights.may_write) return;
  if (!request.costly_source.empty()) {
    if (rights.may_read && !costly_sources_.contains(request.costly_source)) {
      const std::lock_guard lock(mutex_);
      if (usage_.cheap > 0) --usage_.cheap;
    }
    costly_sources_.add(request.costly_source);
  }
  claims_.keep_for_upload(request.key);
  uploads_.add(request.key, std::move(request.bundle));
}

void Helper::end_upload(const std::string& key, std::optional<uint64_t> bytes) {
  claims_.release(key, bytes.has_value());
  const std::lock_guard lock(mutex_);
  ++(bytes ? usage_.uploaded : usage_.not_uploaded);
  usage_.uploaded_bytes += bytes.value_or(0);
}

Usage Helper::finish(const std::stop_token& stop) {
  const std::stop_callback on_stop(stop, [&] { store_.abort(); });
  list_writer_ = {};
  claims_.release_unfinished();
  uploads_.flush();
  claims_.finish();
  costly_sources_.save();

  const bool lacks_conditional_writes = store_.lacks_conditional_writes();
  const std::lock_guard lock(mutex_);
  usage_.downloaded_bytes = store_.downloaded_bytes();
  usage_.rate_limits = store_.rate_limits();
  usage_.lacks_conditional_writes = lacks_conditional_writes;
  return usage_;
}

}  // namespace wheelmill::remote
