#include "run/job/failure_context.hpp"

#include "base/codec.hpp"

namespace wheelmill::run {
namespace {

std::string scene_file(const agent::JobPlace& place) { return place.temp + "/_wheelmill_scene"; }

}  // namespace

Result<> leave_scene(agent::Client& job, const agent::JobPlace& place, FailureContext scene,
                     const JobLog& log) {
  std::erase_if(scene.environment, [&](const auto& variable) { return log.finds_secret(variable.second); });
  for (const auto& file : TRY(job.find_files({"step-*", place.temp}))) {
    const auto script = TRY(job.read_file(file));
    if (log.finds_secret(script)) TRY(job.write_file(file, log.mask(script)));
  }
  TRY(job.write_file(scene_file(place), codec::encode(scene)));
  return job.leave_files();
}

Result<FailureContext> find_scene(agent::Client& job, const agent::JobPlace& place) {
  auto scene = codec::decode<FailureContext>(TRY(job.read_file(scene_file(place))));
  if (!scene) return fail("{} is damaged", scene_file(place));
  return *std::move(scene);
}

}  // namespace wheelmill::run
