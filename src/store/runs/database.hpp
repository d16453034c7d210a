// A thin wrapper around an SQLite connection. It owns the handles and returns errors as values, so that other
// files do not need SQLite's C API.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <variant>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace wheelmill::store {

// Only one thread may use a Database at a time. If another process has locked the file, calls wait for it.
class Database {
 public:
  using Parameter = std::variant<int64_t, std::string_view>;
  // Receives each column as text. NULL becomes an empty string.
  using RowSink = std::function<void(const Strings&)>;

  static Result<Database> open(const std::string& path);

  // Runs one statement. `sql` must be a string literal, because the compiled statement is cached by its
  // address.
  Result<> execute(const char* sql, const std::vector<Parameter>& parameters = {}, const RowSink& rows = {});
  // Runs `work` in a transaction, which is rolled back on an error.
  Result<> transaction(const std::function<Result<>()>& work);

 private:
  struct Closer {
    void operator()(sqlite3* connection) const;
    void operator()(sqlite3_stmt* statement) const;
  };

  Failure last_error() const;

  std::string path_;
  std::unique_ptr<sqlite3, Closer> connection_;
  std::map<const char*, std::unique_ptr<sqlite3_stmt, Closer>> statements_;
};

}  // namespace wheelmill::store
