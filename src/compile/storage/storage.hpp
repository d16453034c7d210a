// The interface through which a launcher reads and writes cached results.
//
// A launcher does not know where results are kept, so that a directory and a server can be used in the same
// way. Any operation may fail. A failure must cost only time: the launcher then compiles as it does on a
// miss.
#pragma once

#include <expected>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/codec.hpp"

namespace wheelmill::compile {

// Each kind of value has its own section of the storage.
enum class Section {
  entries,  // An Entry for each whole compile.
  phases,   // An Entry for each run of cicc or ptxas.
  sources,  // The history of each source file, for `cache explain`.
  notes,    // Values that only save time or memory, such as manifests and memory peaks.
};

struct StorageFailure {
  enum class Kind { error, timeout };
  Kind kind = Kind::error;
  std::string message;
};

template <class T = void>
using StorageResult = std::expected<T, StorageFailure>;

// Tells other launchers that its owner is making the value for a key. Destroy it to release the claim.
class KeyClaim {
 public:
  virtual ~KeyClaim() = default;
};

// What `Storage::claim` does when another launcher has claimed the key.
enum class IfClaimed { give_up, wait };

// A key is 64 hexadecimal digits. Several threads may use one Storage at once.
class Storage {
 public:
  virtual ~Storage() = default;

  // Returns the value that was put under the key, or nothing on a cache miss. A damaged value is a miss.
  virtual StorageResult<std::optional<std::string>> get(Section section, const std::string& key) = 0;
  // Replaces any earlier value. A reader sees the whole value or none of it.
  virtual StorageResult<> put(Section section, const std::string& key, std::string_view value) = 0;
  // Removing a key that has no value is not an error.
  virtual StorageResult<> remove(Section section, const std::string& key) = 0;
  // Claims a key, so that other launchers wait for its value and do not repeat the work. Returns null if it
  // gives up. A claim is only advice: two launchers may hold one at once, which costs a duplicate compile.
  virtual StorageResult<std::unique_ptr<KeyClaim>> claim(const std::string& key, IfClaimed if_claimed) = 0;
};

// Gets and decodes a value. Returns nothing on a miss and on a failure, because the caller must make the
// value itself in both cases.
template <class T>
std::optional<T> load(Storage& storage, Section section, const std::string& key) {
  const auto value = storage.get(section, key).value_or(std::nullopt);
  return value ? codec::decode<T>(*value) : std::nullopt;
}

template <class T>
StorageResult<> store(Storage& storage, Section section, const std::string& key, const T& value) {
  return storage.put(section, key, codec::encode(value));
}

// Returns the note under `key`. If there is none, it becomes `own`. The claim is held only for a moment, so
// the caller may keep its reservation while it waits.
inline std::string agree_on_note(Storage& storage, const std::string& key, const std::string& own) {
  const auto claim = storage.claim(key, IfClaimed::wait);
  if (auto first = load<std::string>(storage, Section::notes, key)) return *std::move(first);
  std::ignore = store(storage, Section::notes, key, own);
  return own;
}

}  // namespace wheelmill::compile
