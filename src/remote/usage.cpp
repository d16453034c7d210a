#include "remote/usage.hpp"

namespace wheelmill::remote {
namespace {

std::string files_and_bytes(uint64_t files, uint64_t bytes) {
  return files == 0 ? "nothing" : fmt::format("{} ({})", count_of(files, "file"), format_size(bytes));
}

// Returns an empty string if the other lines, or the warning, already give the reason.
std::string why_nothing_was_downloaded(const Policy& policy, const Usage& usage) {
  if (usage.downloaded > 0 || !usage.problem.empty() || !policy.rights.may_read || usage.taken_over > 0)
    return "";
  if (usage.looked_up == 0)
    return usage.cheap > 0 ? ""
                           : "The store was not asked, because no compile was a miss in the local cache.";
  auto text = std::string(
      "No other job has compiled these files, or was compiling them. Jobs share a file only if they have the "
      "same compiler, options, headers and locale, so each CUDA and torch version has its own first job.");
  if (!policy.scope.empty()) text += fmt::format(" This build uses only the entries of {}.", policy.scope);
  return text;
}

}  // namespace

std::string describe_problem(const std::string& url, const std::string& problem) {
  return fmt::format("the remote store {} has a problem, which costs only time: {}", url, problem);
}

Strings describe_usage(const std::string& url, const Policy& policy, const Usage& usage) {
  Strings lines{fmt::format("Remote store {}: downloaded {}, uploaded {}.", url,
                            files_and_bytes(usage.downloaded, usage.downloaded_bytes),
                            files_and_bytes(usage.uploaded, usage.uploaded_bytes))};
  const auto add_if = [&](bool applies, std::string line) {
    if (applies && !line.empty()) lines.push_back(std::move(line));
  };
  const auto& [may_read, may_write] = policy.rights;
  add_if(!may_read || !may_write, fmt::format("The store was not {}, because {}.",
                                              may_read    ? "written to"
                                              : may_write ? "read"
                                                          : "used",
                                              policy.limit_reason));
  add_if(true, why_nothing_was_downloaded(policy, usage));
  add_if(usage.waited > usage.taken_over,
         fmt::format("This job waited for {} that other jobs were compiling.",
                     count_of(usage.waited - usage.taken_over, "file")));
  add_if(usage.taken_over > 0,
         fmt::format("This job took over {} that another job had claimed and not delivered.",
                     count_of(usage.taken_over, "file")));
  add_if(
      usage.waited_in_short_queue,
      "The build started only a few compiles at a time, so it waited for other jobs instead of compiling "
      "further files. Only a ninja build that has nothing to run but compiles is split beyond its own -j.");
  add_if(usage.lacks_conditional_writes,
         "The store ignores conditional writes, so jobs that run at the same time do not split their files.");
  add_if(usage.cheap > 0,
         fmt::format("{} compiled too quickly to be worth a request.", count_of(usage.cheap, "small file")));
  add_if(usage.not_uploaded > 0,
         fmt::format("{} could not be uploaded.", count_of(usage.not_uploaded, "file")));
  add_if(usage.rate_limits > 0,
         fmt::format("The store's rate limit was reached {}.", count_of(usage.rate_limits, "time")));
  return lines;
}

}  // namespace wheelmill::remote
