// The calls that the release actions make of GitHub's API. The job's own forge answers them, by the same
// rules as for a script.
#pragma once

#include <optional>
#include <string>

#include "actions/step.hpp"
#include "expr/value.hpp"
#include "forge/http.hpp"

namespace wheelmill::actions {

// Releases and assets are as the API shows them.
class ReleaseCalls {
 public:
  // An empty `repository` is the run's, and an empty `token` is the job's.
  ReleaseCalls(Step& step, const std::string& repository, const std::string& token);
  // For the actions that take the inputs `owner` and `repo`, and their token from the variable GITHUB_TOKEN.
  static ReleaseCalls from_variable(Step& step);

  // Null when there is none. `path` follows ".../releases/".
  Result<expr::Value> find(const std::string& path) const;
  // Newest first.
  Result<expr::Array> list() const;
  // Null when the tag has a release already.
  Result<expr::Value> create(const expr::Value& fields) const;
  Result<expr::Value> update(const expr::Value& release, const expr::Value& fields) const;

  // Sends a file of the job. `url` is a release's `upload_url`, of which only the path matters.
  Result<expr::Value> upload(std::string_view url, const std::string& file, const std::string& name,
                             const std::string& content_type = "application/octet-stream") const;
  // The release's asset that an upload of this name would collide with, or null.
  static expr::Value asset_named(const expr::Value& release, const std::string& name);
  Result<> remove_asset(const expr::Value& asset) const;

 private:
  struct Reply {
    int status = 0;
    expr::Value body;
  };

  Result<Reply> send(forge::Request request, const expr::Value& fields = {}) const;
  static Result<expr::Value> accepted(const Reply& reply, std::string_view action);

  Step& step_;
  std::string releases_;
  std::string token_;
};

// The files of the job that match a pattern of the `glob` package, which has braces, and for which a folder
// stands for nothing in it.
Result<Strings> match_files(Step& step, const std::string& pattern, const std::string& folder, bool hidden);
// "a{b,c}" gives "ab" and "ac".
Result<Strings> expand_braces(const std::string& pattern);

}  // namespace wheelmill::actions
