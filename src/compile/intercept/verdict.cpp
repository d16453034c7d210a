#include "compile/intercept/verdict.hpp"

#include "compile/hasher.hpp"
#include "compile/remote/bundle.hpp"
#include "compile/remote/helper_calls.hpp"
#include "compile/storage/lease.hpp"

namespace wheelmill::compile {
namespace {

constexpr int matches_needed = 2;

}  // namespace

Verdict::Verdict(const LaunchContext& context, std::string toolchain)
    : context_(context), toolchain_(std::move(toolchain)) {
  const auto mark = fmt::format("{}.verdict-{}", context_.settings.log, toolchain_.substr(0, 16));
  if (context_.scoped_storage == nullptr || is_file(mark)) return;
  const auto lease = Lease::take(mark + ".lock");
  if (is_file(mark)) return;
  for (const auto finding : {std::string_view("differs"), name_of_pass(true), name_of_pass(false)}) {
    const auto reply =
        ask_helper(context_.settings.helper, FetchBundle{.key = key_of(finding), .is_costly = true});
    if (!reply || reply->kind != HelperReply::Kind::hit) continue;
    context_.scoped_storage->note_download();
    import_bundle(reply->bundle, context_.storage);
  }
  best_effort(write_file(mark, ""));
}

// Each finding has a key of its own, because a remote store may not let a value change.
std::string Verdict::key_of(std::string_view finding) const {
  return Hasher().add("verdict 1").add(toolchain_).add(finding).digest();
}

bool Verdict::has(std::string_view finding) const {
  return load<bool>(context_.storage, Section::notes, key_of(finding)).has_value();
}

void Verdict::publish(std::string_view finding) const {
  const auto key = key_of(finding);
  std::ignore = store(context_.storage, Section::notes, key, true);
  if (context_.scoped_storage != nullptr)
    ask_helper(context_.settings.helper,
               UploadBundle{key, make_bundle(context_.storage, {{Section::notes, key}})});
}

void Verdict::note_match(bool has_same_paths) const {
  const auto key = key_of(fmt::format("count of {}", name_of_pass(has_same_paths)));
  // This claim is held only for a moment, so the caller may keep its reservation while it waits.
  const auto claim = context_.storage.claim(key, IfClaimed::wait);
  const int matches = load<int>(context_.storage, Section::notes, key).value_or(0) + 1;
  std::ignore = store(context_.storage, Section::notes, key, matches);
  if (matches >= matches_needed) publish(name_of_pass(has_same_paths));
}

}  // namespace wheelmill::compile
