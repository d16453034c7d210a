// An SQLite connection, with errors as values.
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

// One thread uses it at a time. Other processes may use the file, and are waited for.
class Database {
 public:
  using Parameter = std::variant<int64_t, std::string_view>;
  // Each column as text; NULL is empty.
  using RowSink = std::function<void(const Strings&)>;

  static Result<Database> open(const std::string& path);

  // One statement, which must be a literal: it is compiled once.
  Result<> execute(const char* sql, const std::vector<Parameter>& parameters = {}, const RowSink& rows = {});
  // All of `work`, or on an error none of it.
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
