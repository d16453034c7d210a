// The GitHub API calls that the release actions share.
//
// The job's own forge (the local replacement for GitHub's services) answers them. A built-in action therefore
// follows the same rules and permissions as a script that calls the API.
#pragma once

#include <optional>
#include <string>

#include "actions/step.hpp"
#include "http/http.hpp"
#include "json/value.hpp"

namespace wheelmill::actions {

// Releases and assets are JSON values in the format of GitHub's API.
class ReleaseCalls {
 public:
  // An empty `repository` means the run's repository, and an empty `token` means the job's token.
  ReleaseCalls(Step& step, const std::string& repository, const std::string& token);
  // For actions that have the inputs `owner` and `repo`, and that read the environment variable GITHUB_TOKEN.
  static ReleaseCalls from_variable(Step& step);

  // Returns null if there is no such release. `path` is the part of the URL after ".../releases/".
  Result<json::Value> find(const std::string& path) const;
  // Returns all releases, newest first.
  Result<json::Array> list() const;
  // Returns null if the tag already has a release.
  Result<json::Value> create(const json::Value& fields) const;
  Result<json::Value> update(const json::Value& release, const json::Value& fields) const;

  // Uploads a file from the job. `url` is a release's `upload_url`. Only its path is used.
  Result<json::Value> upload(std::string_view url, const std::string& file, const std::string& name,
                             const std::string& content_type = "application/octet-stream") const;
  // Returns the existing asset that an upload with this name would collide with, or null.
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

// Returns the job's files that match a pattern of npm's `glob` package. That syntax has braces, and a
// matching directory does not select the files inside it.
Result<Strings> match_files(Step& step, const std::string& pattern, const std::string& directory,
                            bool hidden);
// Expands "a{b,c}" to "ab" and "ac".
Result<Strings> expand_braces(const std::string& pattern);

}  // namespace wheelmill::actions
