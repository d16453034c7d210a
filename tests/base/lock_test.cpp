#include "base/lock.hpp"

#include <cerrno>

#include "base/directory_lock.hpp"
#include "base/file_lock.hpp"
#include "support/support.hpp"

namespace wheelmill {
namespace {

TEST(FileLock, ExcludesOthersAndRemovesItsFile) {
  const auto scratch = must(TemporaryDirectory::create());
  const auto path = scratch.path() + "/new/lock";
  {
    const auto lock = must(FileLock::take(path));
    EXPECT_TRUE(FileLock::is_held(path));
    EXPECT_FALSE(must(FileLock::try_take(path)));
  }
  EXPECT_FALSE(is_file(path));
  EXPECT_TRUE(must(FileLock::try_take(path)));
}

TEST(DirectoryLock, SharedHoldersExcludeAnExclusiveOne) {
  const auto scratch = must(TemporaryDirectory::create());
  auto first = must(DirectoryLock::shared(scratch.path()));
  auto second = must(DirectoryLock::shared(scratch.path()));
  EXPECT_FALSE(DirectoryLock::is_held_exclusively(scratch.path()));
  first.release();
  const auto refused = DirectoryLock::try_exclusive(scratch.path());
  ASSERT_EQ(error_of(refused), scratch.path() + " is in use");
  EXPECT_EQ(refused.error().kind, Error::Kind::in_use);
  second.release();
  const auto exclusive = must(DirectoryLock::try_exclusive(scratch.path()));
  EXPECT_TRUE(DirectoryLock::is_held_exclusively(scratch.path()));
}

TEST(DirectoryLock, ReportsTheSystemCodeForAMissingDirectory) {
  const auto scratch = must(TemporaryDirectory::create());
  const auto lock = DirectoryLock::exclusive(scratch.path() + "/missing");
  ASSERT_FALSE(lock);
  EXPECT_EQ(lock.error().system_code, ENOENT);
}

}  // namespace
}  // namespace wheelmill
