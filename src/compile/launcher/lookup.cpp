#include "compile/launcher/lookup.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "compile/key/python/object_check.hpp"
#include "compile/replay.hpp"

namespace wheelmill::compile {
namespace {

// Returns the dependency file that the preprocessor pass of gcc or clang writes, or an empty string.
std::string preprocessor_dependency_file(const Plan& plan, const Call& call) {
  if (plan.dependency_passes > 0 || !call.has(Role::dependencies)) return "";
  const auto named = call.values(Role::dependency_file);
  return named.empty() ? with_extension(call.output(), ".d") : named.back();
}

// Returns why the result of a compile shows that it used Python, or an empty string.
std::string python_use_in(std::string_view object, const Captured& messages, const Key& key, bool is_cuda) {
  if (auto trace = python_trace_in(object, is_cuda); !trace.empty()) return trace;
  const auto named = files_named_in(messages.output + messages.error, key.files);
  const auto is_common = [&](const auto& file) {
    return std::ranges::count(key.any_python->files, file.first) > 0;
  };
  return std::ranges::all_of(named, is_common)
             ? ""
             : "the compiler's messages name a header that Python.h includes";
}

}  // namespace

std::string python_note_key(const Key& key) {
  return Hasher().add("uses Python 1").add(key.any_python->digest).digest();
}

Lookup::Lookup(const LaunchContext& context, const Plan& plan, const Call& call, CpuSlot& slot,
               std::string list_key)
    : context_(context),
      plan_(plan),
      call_(call),
      slot_(slot),
      manifests_(plan, std::move(list_key), context.storage, context.settings.digest_cache()) {}

Result<> Lookup::find_key(Toolchain toolchain, bool is_short) {
  toolchain_ = std::move(toolchain);
  if (use_manifest()) return {};

  // Cells that start together let one of them run the preprocessor. If its manifest does not fit the others,
  // they do not wait for each other again.
  bool has_waited = false;
  auto claim = context_.claim_key(manifests_.list_key(), slot_, [&] { has_waited = true; });
  if (has_waited) claim.reset();
  return has_waited && use_manifest() ? Result<>{} : preprocess(is_short);
}

bool Lookup::use_manifest() {
  auto hit = manifests_.find();
  if (!hit) return false;
  static_cast<KeySummary&>(key_) = std::move(hit->key);
  dependencies_ = std::move(hit->dependencies);
  used_manifest_ = true;
  return true;
}

Result<> Lookup::preprocess(bool is_short) {
  slot_.reserve_for_light_work(is_short);
  auto key = TRY(make_key(plan_, toolchain_));
  dependencies_.clear();
  const bool is_repeated = !key_.digest.empty();
  const bool differs = key.digest != key_.digest;
  if (differs) {
    const auto path = preprocessor_dependency_file(plan_, call_);
    const auto dependencies = path.empty() ? std::string() : TRY(read_file(path));
    best_effort(manifests_.add(key, dependencies));
  }
  if (is_repeated && differs) return fail("an input file or __TIME__ changed while the compile was waiting");
  if (is_repeated) key.python_use = key_.python_use;
  key_ = std::move(key);
  return {};
}

Result<> Lookup::complete_key() {
  const bool is_complete = plan_.phases ? !key_.passes.empty() : !key_.snapshots.empty();
  return is_complete ? Result<>{} : preprocess(has_short_text(key_));
}

EntryPlace Lookup::place(bool is_local, bool is_for_any_python) const {
  if (!is_for_any_python) return {is_local ? key_.local_digest : key_.digest, is_local, false, key_.files};
  return {is_local ? key_.any_python->local_digest : key_.any_python->digest, is_local, true,
          files_of_any_python(key_)};
}

std::optional<FoundEntry> Lookup::find_entry() const {
  for (const bool is_for_any_python : {true, false}) {
    if (is_for_any_python && !is_shared_between_pythons()) continue;
    for (const bool is_local : {true, false}) {
      auto where = place(is_local, is_for_any_python);
      if (auto entry = load<Entry>(context_.storage, Section::entries, where.digest))
        return FoundEntry{std::move(*entry), std::move(where)};
    }
  }
  return std::nullopt;
}

std::unique_ptr<KeyClaim> Lookup::claim() {
  // The preprocessed text is freed before waiting. Hundreds of launchers may wait, and most of them then get
  // a cache hit.
  const auto claim_place = [&](bool is_for_any_python) {
    return context_.claim_key(place(key_.embeds_paths, is_for_any_python).digest, slot_,
                              [&] { key_.passes = {}; });
  };
  if (is_shared_between_pythons()) {
    auto shared = claim_place(true);
    if (!recall_python_use()) return shared;
  }
  return claim_place(false);
}

bool Lookup::recall_python_use() {
  auto reason = load<std::string>(context_.storage, Section::notes, python_note_key(key_));
  if (!reason) return false;
  key_.python_use = *std::move(reason);
  return true;
}

EntryPlace Lookup::place_for(std::string_view object, const Captured& messages) {
  if (is_shared_between_pythons()) {
    key_.python_use = python_use_in(object, messages, key_, plan_.phases.has_value());
    // The note keeps the cells of other Pythons from waiting for each other.
    if (!key_.python_use.empty())
      std::ignore = store(context_.storage, Section::notes, python_note_key(key_), key_.python_use);
  }
  return place(is_tied_to_its_paths(object, key_, plan_), is_shared_between_pythons());
}

Result<> Lookup::write_dependencies() const {
  if (!dependencies_.empty()) return write_file(preprocessor_dependency_file(plan_, call_), dependencies_);
  if (plan_.dependency_file.empty()) return {};
  const auto files = std::span(key_.files).first(key_.dependency_count);
  return write_file(plan_.dependency_file, nvcc_dependencies(call_, files));
}

}  // namespace wheelmill::compile
