// Finds a compile's key without running the preprocessor.
//
// A manifest lists the files that a compile read, the places where it looked for headers, and the key that
// resulted. If the call is the same and all of those are unchanged, the preprocessor would give the same
// text, and so the same key. Paths are stored in portable form, so cells for different Pythons share
// manifests.
//
// A manifest leads only to a key, never directly to an object. So whether there is one cannot change what is
// stored.
#pragma once

#include <optional>
#include <string>

#include "compile/key/key.hpp"
#include "compile/manifest/portable_paths.hpp"
#include "compile/storage/storage.hpp"

namespace wheelmill::compile {

// What the preprocessor passes of a compile would give.
struct ManifestHit {
  KeySummary key;
  std::string dependencies;  // The dependency file that the pass of gcc or clang writes, if it writes one.
};

// Returns the key under which the call's list of manifests is stored. It covers all that decides which files
// the preprocessor reads, apart from those files themselves.
std::string manifest_list_key(const Plan& plan, const Toolchain& toolchain);

// The manifests of one compiler call. There are several if its files have differed, as between torch
// versions.
class Manifests {
 public:
  // The plan and the storage must outlive this object. hasher.hpp describes `digest_cache`.
  Manifests(const Plan& plan, std::string list_key, Storage& storage, std::string digest_cache);

  const std::string& list_key() const { return list_key_; }

  std::optional<ManifestHit> find() const;
  // Fails if the compile cannot have a manifest, for example because it uses __TIME__.
  Result<> add(const Key& key, const std::string& dependencies) const;

 private:
  const Plan& plan_;
  Storage& storage_;
  std::string digest_cache_;
  PortablePaths paths_;
  std::string list_key_;
};

}  // namespace wheelmill::compile
