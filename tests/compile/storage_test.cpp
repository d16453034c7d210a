#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <atomic>
#include <thread>

#include "base/file_lock.hpp"
#include "compile/hasher.hpp"
#include "compile/storage/cache_files.hpp"
#include "compile/storage/entry.hpp"
#include "compile/storage/eviction.hpp"
#include "compile/storage/local_storage.hpp"
#include "support/support.hpp"

namespace wheelmill::compile {
namespace {

class Cache : public testing::Test {
 protected:
  // Stores an entry that was last used at this time, and returns its key.
  std::string store(const std::string& name, time_t last_used) {
    auto key = Hasher().add(name).digest();
    EXPECT_TRUE(compile::store(storage, Section::entries, key, entry));
    const std::array<timespec, 2> times{{{last_used, 0}, {last_used, 0}}};
    utimensat(AT_FDCWD, entry_path(key).c_str(), times.data(), 0);
    return key;
  }

  std::string entry_path(const std::string& key) const { return stored_path(objects, Section::entries, key); }
  std::optional<Entry> load_entry(const std::string& key) {
    return load<Entry>(storage, Section::entries, key);
  }

  TemporaryDirectory directory = must(TemporaryDirectory::create());
  std::string objects = directory.path() + "/objects";
  LocalStorage storage{objects};
  Entry entry{"object", "output", "a.h: warning", {{4, "a.h"}}, 1200};
};

TEST_F(Cache, RejectsEveryDamagedByteAndAnotherKeysEntry) {
  const auto key = store("a", 1);
  EXPECT_EQ(load_entry(key), entry);
  const auto whole = must(read_file(entry_path(key)));
  for (size_t i = 0; i < whole.size(); ++i) {
    auto damaged = whole;
    damaged[i] ^= 1;
    must(write_file(entry_path(key), damaged));
    EXPECT_FALSE(load_entry(key)) << i;
  }
  const auto other = store("b", 1);
  must(write_file(entry_path(other), whole));
  EXPECT_FALSE(load_entry(other));
}

TEST_F(Cache, EvictsTheLeastRecentlyUsedEntry) {
  EXPECT_EQ(must(stats(objects)).entries, 0);
  const Strings keys = {store("a", 1), store("b", 2), store("c", 3)};
  ASSERT_TRUE(load_entry(keys[0]));
  EXPECT_EQ(must(evict(objects, must(stats(objects)).bytes - 1)).entries, 1);
  EXPECT_FALSE(load_entry(keys[1]));
  EXPECT_EQ(must(evict(objects, 0)).entries, 2);
}

TEST_F(Cache, EvictsByAge) {
  const Strings keys = {store("a", std::time(nullptr) - 5000), store("b", std::time(nullptr) - 1000)};
  EXPECT_EQ(must(evict(objects, UINT64_MAX, 3600)).entries, 1);
  EXPECT_TRUE(load_entry(keys[1]));
}

TEST_F(Cache, TreatsAnEntryWithoutAnOriginAsAMiss) {
  const auto key = Hasher().add("old").digest();
  const auto encoded = codec::encode(entry);
  ASSERT_TRUE(storage.put(Section::entries, key, encoded.substr(0, encoded.size() - 1)));
  EXPECT_FALSE(load_entry(key));
  EXPECT_EQ(must(evict(objects, 0)).entries, 1);
}

TEST_F(Cache, EvictionKeepsHeldLocksAndUnfinishedFiles) {
  const auto key = store("a", 1);
  const auto held = must(FileLock::take(lock_path(objects, key)));
  must(write_file(lock_path(objects, "abandoned"), ""));
  must(write_file(entry_path(key) + ".tmp", "half"));
  must(evict(objects, 0));
  EXPECT_FALSE(must(FileLock::try_take(lock_path(objects, key))));
  EXPECT_FALSE(is_file(lock_path(objects, "abandoned")));
  EXPECT_TRUE(is_file(entry_path(key) + ".tmp"));
}

TEST_F(Cache, CachesADigestOnlyIfTheFileHasNotJustChanged) {
  const auto digest_cache = directory.path() + "/digests";
  const auto fresh = directory.path() + "/tool";
  must(write_file(fresh, "one"));
  const auto first = must(cached_file_digest(fresh, digest_cache));
  must(write_file(fresh, "two"));
  EXPECT_NE(must(cached_file_digest(fresh, digest_cache)), first);

  const auto settled = must(cached_file_digest("/bin/sh", ""));
  for (int use = 0; use < 2; ++use) EXPECT_EQ(must(cached_file_digest("/bin/sh", digest_cache)), settled);
  // One file, whether or not the times have nanoseconds.
  EXPECT_EQ(must(list_directory(digest_cache)).size(), 1);
}

TEST_F(Cache, TellsAMissFromAnError) {
  const auto key = Hasher().add("a").digest();
  EXPECT_EQ(storage.get(Section::entries, key).value(), std::nullopt);

  must(write_file(objects, "a file in place of the directory"));
  for (auto broken : {storage, LocalStorage("")}) {
    const auto found = broken.get(Section::entries, key);
    ASSERT_FALSE(found);
    EXPECT_EQ(found.error().kind, StorageFailure::Kind::error);
    EXPECT_FALSE(broken.put(Section::entries, key, "value"));
    EXPECT_FALSE(broken.claim(key, IfClaimed::wait));
  }
}

TEST_F(Cache, KeepsSectionsApartAndRemovesFromOne) {
  const auto key = store("a", 1);
  ASSERT_TRUE(storage.put(Section::notes, key, "note"));
  for (int attempt = 0; attempt < 2; ++attempt) EXPECT_TRUE(storage.remove(Section::entries, key));
  EXPECT_FALSE(load_entry(key));
  EXPECT_EQ(storage.get(Section::notes, key).value(), "note");
}

TEST_F(Cache, DescribesAFailedWriteWithoutTheFilesName) {
  const auto key = Hasher().add("a").digest();
  must(make_directories(entry_path(key)));
  const auto stored = storage.put(Section::entries, key, "value");
  ASSERT_FALSE(stored);
  EXPECT_EQ(stored.error().message, "cannot write to the cache: Is a directory");
}

TEST_F(Cache, GivesAClaimToOneLauncherAtATime) {
  const auto key = Hasher().add("a").digest();
  auto first = storage.claim(key, IfClaimed::give_up).value();
  ASSERT_TRUE(first);
  EXPECT_FALSE(storage.claim(key, IfClaimed::give_up).value());
  EXPECT_TRUE(storage.claim(Hasher().add("b").digest(), IfClaimed::give_up).value());

  std::atomic<bool> is_released = false;
  const std::jthread waiter([&] {
    EXPECT_TRUE(storage.claim(key, IfClaimed::wait).value());
    EXPECT_TRUE(is_released);
  });
  is_released = true;
  first.reset();
}

}  // namespace
}  // namespace wheelmill::compile
