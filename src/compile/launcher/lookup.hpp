// Finds the key of a compile, and the cached object for that key.
//
// The cheapest way is tried first. A manifest gives the key without the preprocessor and without a CPU
// reservation. An object may be stored under the exact key, or under the key that every Python has in common.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compile/key/key.hpp"
#include "compile/launcher/context.hpp"
#include "compile/manifest/manifest.hpp"
#include "compile/storage/entry.hpp"

namespace wheelmill::compile {

// Where an object is stored.
struct EntryPlace {
  std::string digest;
  bool is_local = false;  // The object contains a path of this checkout.
  bool is_for_any_python = false;
  std::vector<NamedFile> files;  // The list that the entry's messages refer to.
};

struct FoundEntry {
  Entry entry;
  EntryPlace place;
};

// The key of a note that says why the object of this key cannot be shared between Pythons after all.
std::string python_note_key(const Key& key);

class Lookup {
 public:
  // The arguments must outlive this object. `list_key` is the result of `manifest_list_key`.
  Lookup(const LaunchContext& context, const Plan& plan, const Call& call, CpuSlot& slot,
         std::string list_key);

  // Takes the key from a manifest. Returns false if none fits.
  bool use_manifest();
  // Finds the key in any way. `is_short` is a guess that the compile is short. An error says why the compile
  // cannot be cached.
  Result<> find_key(Toolchain toolchain, bool is_short);

  // Only the KeySummary is filled in until `complete_key` has been called.
  Key& key() { return key_; }
  bool used_manifest() const { return used_manifest_; }

  EntryPlace place(bool is_local, bool is_for_any_python) const;
  std::optional<FoundEntry> find_entry() const;
  // Returns whether an earlier compile showed that Pythons cannot share the object, and records the reason.
  bool recall_python_use();
  // Claims the right to compile, and waits if another launcher has it. Call `find_entry` again afterwards.
  std::unique_ptr<KeyClaim> claim();
  // Runs the preprocessor, unless the key already has all that a compile needs.
  Result<> complete_key();
  // Chooses the place for the result of this cell's compile.
  EntryPlace place_for(std::string_view object, const Captured& messages);

  // Writes the dependency file, unless the preprocessor has already done so.
  Result<> write_dependencies() const;

 private:
  Result<> preprocess(bool is_short);
  bool is_shared_between_pythons() const { return key_.any_python && key_.python_use.empty(); }

  const LaunchContext& context_;
  const Plan& plan_;
  const Call& call_;
  CpuSlot& slot_;
  Toolchain toolchain_;
  Manifests manifests_;
  Key key_;
  bool used_manifest_ = false;
  std::string dependencies_;  // From the manifest.
};

}  // namespace wheelmill::compile
