// The part of `serve` that shows runs: their list at /runs/, and each one's report at /runs/RUN.
#pragma once

#include "base/fd.hpp"
#include "http/http.hpp"

namespace wheelmill::cli {

// Logs can be private, where wheels are there to be fetched.
struct RunsAudience {
  enum class Who { me, anyone, nobody };
  Who who = Who::me;
  Strings host_names;  // Beside those that always mean this machine.
};

// The value of --runs-for.
Result<RunsAudience::Who> parse_audience(std::string_view text);
// An error says why not, in words for the visitor.
Result<> admit(const RunsAudience& audience, const http::Request& request, const Fd& connection);

bool is_for_runs(const http::Request& request);
http::Response respond_with_runs(const RunsAudience& audience, const http::Request& request,
                                 const Fd& connection);

}  // namespace wheelmill::cli
