// A local replacement for S3, so that a workflow's `aws s3 cp` runs unchanged and publishes nothing.
//
// Every bucket exists and starts empty. Objects last until the run ends, so one job can read what another has
// uploaded. Wheels are also kept as an artifact, because the bucket may be the only place that they go.
#pragma once

#include "forge/server/access.hpp"

namespace wheelmill::forge {

// The endpoint's path under the forge's URL.
inline constexpr std::string_view s3_path = "/-/s3";
// The path under the endpoint that gives out placeholder keys, in the format of ECS's credential service.
inline constexpr std::string_view s3_credentials_path = "/-/credentials";

// Answers a path-style request. Its signature is not checked, because the forge's URL contains a secret key.
http::Response answer_s3(const Grant& grant, const Publishing& publishing, const http::Request& request);

}  // namespace wheelmill::forge
