// The part of `serve` that shows runs: the list at /runs/, and each run's report at /runs/RUN.
//
// Wheels are served to anyone who can connect. Logs can hold private data, so runs have their own access
// check.
#pragma once

#include "base/fd.hpp"
#include "http/http.hpp"

namespace wheelmill::cli {

// Who may see the runs.
struct RunsAudience {
  enum class Who { me, anyone, nobody };
  Who who = Who::me;
  Strings host_names;  // Accepted in addition to this machine's own host names.
};

// Parses the value of --runs-for.
Result<RunsAudience::Who> parse_audience(std::string_view text);
// Fails if this request may not see runs. The error is shown to the client.
Result<> admit(const RunsAudience& audience, const http::Request& request, const Fd& connection);

bool is_for_runs(const http::Request& request);
http::Response respond_with_runs(const RunsAudience& audience, const http::Request& request,
                                 const Fd& connection);

}  // namespace wheelmill::cli
