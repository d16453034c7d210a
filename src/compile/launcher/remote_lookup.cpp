#include "compile/launcher/remote_lookup.hpp"

#include "compile/launcher/phase_run.hpp"

namespace wheelmill::compile {
namespace {

// A small host file is uploaded only if it took at least this long to compile.
constexpr uint64_t costly_milliseconds = 2000;

}  // namespace

RemoteLookup::RemoteLookup(const LaunchContext& context, const Plan& plan, Lookup& lookup, CpuSlot& slot,
                           std::string source, bool is_for_gpu)
    : plan_(plan),
      lookup_(lookup),
      // The preprocessed text takes megabytes, and is needed again only if the other machine fails.
      claim_(context, slot,
             {.source = std::move(source), .is_costly = is_for_gpu || !has_short_text(lookup.key())},
             [&lookup] { lookup.key().passes = {}; }) {}

// Whether an object fits every Python and every checkout is known only after its compile. So the first cell
// uploads under the most widely shared key, whatever it made. A cell that cannot use that object continues
// with the next key.
std::optional<FoundEntry> RemoteLookup::find_or_claim() {
  const auto& key = lookup_.key();
  // Host code that has `__FILE__`, as in any `assert`, gives each checkout its own keys for the object.
  if (key.host_path_use != PathUse::none && lookup_.complete_key()) {
    claim_.request().key = device_code_key(plan_, key);
    claim_.request().is_for_any_checkout = true;
    if (!claim_.import_or_claim()) return std::nullopt;
    if (auto found = lookup_.find_entry()) return found;
    claim_.request().is_for_any_checkout = false;
  }
  for (const bool is_for_any_python : {true, false}) {
    if (is_for_any_python && !key.any_python) continue;
    is_for_any_python_ = is_for_any_python;
    for (const bool is_local : {false, true}) {
      if (!is_local && key.embeds_paths) continue;
      claim_.request().key = lookup_.place(is_local, is_for_any_python).digest;
      if (!claim_.import_or_claim()) return std::nullopt;
      if (auto found = lookup_.find_entry()) return found;
      if (is_for_any_python && lookup_.recall_python_use()) break;
    }
  }
  return std::nullopt;
}

// The device phases are larger than the object. So they are uploaded only if some cell may ask for this key,
// and be unable to use the object.
bool RemoteLookup::needs_device_code(const EntryPlace& place) const {
  if (claim_.request().is_for_any_checkout || (is_for_any_python_ && !place.is_for_any_python)) return true;
  return place.digest != claim_.request().key && lookup_.key().host_path_use == PathUse::none;
}

void RemoteLookup::upload(const EntryPlace& place, uint64_t milliseconds,
                          const std::vector<StorageAddress>& device_code) {
  if (!claim_.is_held() && !claim_.request().is_costly && milliseconds < costly_milliseconds) return;
  std::vector<StorageAddress> addresses;
  if (needs_device_code(place)) {
    addresses = device_code;
    if (lookup_.key().any_python) addresses.emplace_back(Section::notes, python_note_key(lookup_.key()));
  }
  addresses.emplace_back(Section::entries, place.digest);
  claim_.upload(addresses);
}

}  // namespace wheelmill::compile
