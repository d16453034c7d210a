// The calls that the release actions make of GitHub's API. The job's own forge answers them, by the same
// rules as for a script.
#pragma once

#include <optional>
#include <string>

#include "actions/step.hpp"
#include "http/http.hpp"
#include "json/value.hpp"

namespace wheelmill::actions {

// Releases and assets are as the API shows them.
class ReleaseCalls {
 public:
  // An empty `repository` is the run's, and an empty `token` is the job's.
  ReleaseCalls(Step& step, const std::string& repository, const std::string& token);
  // For the actions that take the inputs `owner` and `repo`, and their token from the variable GITHUB_TOKEN.
  static ReleaseCalls from_variable(Step& step);

  // Null when there is none. `path` follows ".../releases/".
  Result<json::Value> find(const std::string& path) const;
  // Newest first.
  Result<json::Array> list() const;
  // Null when the tag has a release already.
  Result<json::Value> create(const json::Value& fields) const;
  Result<json::Value> update(const json::Value& release, const json::Value& fields) const;

  // Sends a file of the job. `url` is a release's `upload_url`, of which only the path matters.
  Result<json::Value> upload(std::string_view url, const std::string& file, const std::string& name,
                             const std::string& content_type = "application/octet-stream") const;
  // The release's asset that an upload of this name would collide with, or null.
  static json::Value asset_named(const json::Value& release, const std::string& name);
  Result<> remove_asset(const json::Value& asset) const;

 private:
  struct Reply {
    int status = 0;
    json::Value body;
  };

  Result<Reply> send(http::Request request, const json::Value& fields = {}) const;
  static Result<json::Value> accepted(const Reply& reply, std::string_view action);

  Step& step_;
  std::string releases_;
  std::string token_;
};

// The files of the job that match a pattern of the `glob` package, which has braces, and for which a
// directory stands for nothing in it.
Result<Strings> match_files(Step& step, const std::string& pattern, const std::string& directory,
                            bool hidden);
// "a{b,c}" gives "ab" and "ac".
Result<Strings> expand_braces(const std::string& pattern);

}  // namespace wheelmill::actions
