#include "run/job/failure_context.hpp"

#include "base/codec.hpp"

namespace wheelmill::run {
namespace {

std::string failure_context_file(const agent::JobPlace& place) { return place.temp + "/_wheelmill_scene"; }

}  // namespace

Result<> save_failure_context(agent::Client& job, const agent::JobPlace& place,
                              FailureContext failure_context, const JobLog& log) {
  std::erase_if(failure_context.environment,
                [&](const auto& variable) { return log.finds_secret(variable.second); });
  for (const auto& file : TRY(job.find_files({"step-*", place.temp}))) {
    const auto script = TRY(job.read_file(file));
    if (log.finds_secret(script)) TRY(job.write_file(file, log.mask(script)));
  }
  TRY(job.write_file(failure_context_file(place), codec::encode(failure_context)));
  return job.leave_files();
}

Result<FailureContext> load_failure_context(agent::Client& job, const agent::JobPlace& place) {
  auto failure_context = codec::decode<FailureContext>(TRY(job.read_file(failure_context_file(place))));
  if (!failure_context) return fail("{} is damaged", failure_context_file(place));
  return *std::move(failure_context);
}

}  // namespace wheelmill::run
