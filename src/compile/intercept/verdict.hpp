// Whether the cached results of one Windows tool can be trusted.
//
// The keys have never been tried with the real MSVC. So the first hits for each tool are compiled again and
// compared. Hits from other paths are counted apart, because only they test the key's treatment of paths. The
// verdict is kept in the cache and in the remote store, so that a fresh runner does not repeat the work.
#pragma once

#include "compile/launcher/context.hpp"

namespace wheelmill::compile {

class Verdict {
 public:
  // Downloads the verdict, once for each job. `context` must outlive this object.
  Verdict(const LaunchContext& context, std::string toolchain);

  bool allows_reuse() const { return !has("differs"); }
  bool needs_check(bool has_same_paths) const {
    return !has(name_of_pass(false)) && !has(name_of_pass(has_same_paths));
  }

  void note_match(bool has_same_paths) const;
  void note_difference() const { publish("differs"); }

 private:
  static std::string_view name_of_pass(bool has_same_paths) {
    return has_same_paths ? "matches" : "matches at other paths";
  }
  std::string key_of(std::string_view finding) const;
  bool has(std::string_view finding) const;
  void publish(std::string_view finding) const;

  const LaunchContext& context_;
  std::string toolchain_;
};

}  // namespace wheelmill::compile
