// Checks that RECORD matches the wheel's files. They differ if a file was changed after the wheel was packed.
#include <unordered_map>

#include "wheel/audit/rules/rules.hpp"
#include "wheel/packaging/scanning.hpp"

namespace wheelmill::wheel {

void check_record(const AuditInput& input, RuleResults& results) {
  constexpr std::string_view help = "if the change was intended, `wheelmill wheel retag FILE` updates RECORD";
  if (!input.record) return results.error(fail("{}", input.record.error().message).help("{}", help));

  const auto& members = input.package.zip.members;
  std::unordered_map<std::string_view, size_t> places;
  for (size_t i = 0; i < members.size(); ++i) places[members[i].name] = i;
  std::vector<bool> listed(members.size());
  Strings absent;
  Strings changed;
  Strings unhashed;
  Strings unchecked;
  for (const auto& row : *input.record) {
    const auto found = places.find(row.path);
    if (row.path.ends_with('/') || is_record_file(input.package, row.path)) continue;
    if (found == places.end()) {
      absent.push_back(row.path);
      continue;
    }
    listed[found->second] = true;
    const auto hash = row.hash.substr(0, row.hash.find_last_not_of('=') + 1);
    const bool known = algorithm_of(row.hash) != Algorithm::none;
    if ((known && hash != input.contents.hashes[found->second]) ||
        (!trim(row.size).empty() && trim(row.size) != std::to_string(members[found->second].size))) {
      changed.push_back(row.path);
    } else if (!known) {
      (hash.starts_with("sha3_") || hash.starts_with("blake2") ? unchecked : unhashed).push_back(row.path);
    }
  }
  Strings unlisted;
  for (size_t i = 0; i < members.size(); ++i) {
    if (listed[i] || members[i].is_directory() || is_record_file(input.package, members[i].name)) continue;
    unlisted.push_back(members[i].name);
  }

  const auto report = [&](const Strings& paths, std::string_view fault) {
    if (!paths.empty()) results.error(fail("RECORD {} {}", fault, some_of(paths)).help("{}", help));
  };
  report(changed, "has a different hash or size for");
  report(absent, "lists files that are not in the wheel:");
  report(unlisted, "does not list");
  report(unhashed, "has no hash as strong as SHA-256 for");
  if (!unchecked.empty()) {
    results.warning(fail("the hash of {} was not checked: only SHA-2 is supported", some_of(unchecked)));
  }
}

}  // namespace wheelmill::wheel
