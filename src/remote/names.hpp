// The names of the values in a remote store. docs/internals/stored-formats.md describes the values.
//
// Each name starts with the format's version, because releases of wheelmill share a store, and then with its
// scope. So a bucket's policy can give each scope its own writers.
#pragma once

#include <string>

#include "compile/hasher.hpp"

namespace wheelmill::remote {

class Names {
 public:
  // `attempt` is in the names of claims, so that a new attempt never waits for a dead one.
  Names(const std::string& scope, const std::string& attempt)
      : prefix_(fmt::format("v1-{}-{}", scope.empty() ? "shared" : "scope-" + short_digest(scope), mark())),
        attempt_(short_digest(attempt)) {}

  std::string bundle(const std::string& key) const { return prefix_ + "bundle-" + key; }
  std::string claim(const std::string& key, int generation) const {
    return fmt::format("{}claim-{}-{}-{}", prefix_, attempt_, key, generation);
  }
  std::string status(const std::string& machine) const { return prefix_ + "status-" + short_digest(machine); }
  std::string costly_sources() const { return prefix_ + "costly-sources"; }
  std::string probe() const { return prefix_ + "probe"; }
  std::string test() const { return prefix_ + "test"; }

  static std::string short_digest(const std::string& text) {
    return compile::Hasher().add(text).digest().substr(0, 16);
  }

 private:
  static std::string mark() {
    return compile::compression_mark().empty() ? "" : fmt::format("{}-", compile::compression_mark());
  }

  std::string prefix_;
  std::string attempt_;
};

}  // namespace wheelmill::remote
