#include "store/runs/database.hpp"

#include <linux/magic.h>
#include <sqlite3.h>
#include <sys/vfs.h>

#include <algorithm>
#include <array>

#include "base/files.hpp"

namespace wheelmill::store {
namespace {

constexpr int busy_timeout_ms = 60'000;

// SQLite's write-ahead log needs memory that all processes share, so it does not work on a network file
// system.
bool is_local_disk(const std::string& directory) {
  constexpr uint32_t zfs = 0x2fc12fc1;
  constexpr std::array<uint32_t, 7> local{EXT4_SUPER_MAGIC,
                                          XFS_SUPER_MAGIC,
                                          BTRFS_SUPER_MAGIC,
                                          F2FS_SUPER_MAGIC,
                                          TMPFS_MAGIC,
                                          OVERLAYFS_SUPER_MAGIC,
                                          zfs};
  struct statfs disk{};
  return statfs(directory.c_str(), &disk) == 0 &&
         std::ranges::count(local, static_cast<uint32_t>(disk.f_type)) > 0;
}

}  // namespace

void Database::Closer::operator()(sqlite3* connection) const { sqlite3_close_v2(connection); }
void Database::Closer::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

Failure Database::last_error() const {
  return fail("cannot use {}: {}", path_, sqlite3_errmsg(connection_.get()));
}

Result<Database> Database::open(const std::string& path) {
  Database database;
  database.path_ = path;
  sqlite3* connection = nullptr;
  const int opened = sqlite3_open(path.c_str(), &connection);
  database.connection_.reset(connection);
  if (opened != SQLITE_OK) return database.last_error();
  sqlite3_busy_timeout(connection, busy_timeout_ms);
  // With these settings a run rarely waits for the disk. A power cut may lose the last events, but does not
  // damage the database.
  sqlite3_db_config(connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  sqlite3_wal_autocheckpoint(connection, 200);
  TRY(database.execute("PRAGMA synchronous = NORMAL"));
  // If two processes create the file at the same time, one fails here without waiting. It then uses the mode
  // that the other has set.
  if (is_local_disk(parent_path(path))) best_effort(database.execute("PRAGMA journal_mode = WAL"));
  return database;
}

Result<> Database::execute(const char* sql, const std::vector<Parameter>& parameters, const RowSink& rows) {
  auto& kept = statements_[sql];
  sqlite3_stmt* statement = kept.get();
  if (statement == nullptr) {
    if (sqlite3_prepare_v2(connection_.get(), sql, -1, &statement, nullptr) != SQLITE_OK) return last_error();
    kept.reset(statement);
  }
  for (int place = 1; const auto& parameter : parameters) {
    if (const auto* text = std::get_if<std::string_view>(&parameter)) {
      sqlite3_bind_text64(statement, place++, text->empty() ? "" : text->data(), text->size(), nullptr,
                          SQLITE_UTF8);
    } else {
      sqlite3_bind_int64(statement, place++, std::get<int64_t>(parameter));
    }
  }
  int status = SQLITE_ROW;
  while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
    Strings row;
    for (int column = 0; column < sqlite3_column_count(statement); ++column) {
      const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement, column));
      row.emplace_back(text != nullptr ? text : "");
    }
    if (rows) rows(row);
  }
  auto result = status == SQLITE_DONE ? Result<>() : last_error();
  sqlite3_reset(statement);
  sqlite3_clear_bindings(statement);
  return result;
}

Result<> Database::transaction(const std::function<Result<>()>& work) {
  TRY(execute("BEGIN IMMEDIATE"));
  auto result = work();
  if (result) result = execute("COMMIT");
  if (!result) best_effort(execute("ROLLBACK"));
  return result;
}

}  // namespace wheelmill::store
