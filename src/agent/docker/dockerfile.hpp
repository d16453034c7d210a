// Replaces the images that a Dockerfile starts from, because a job's names for images are not the engine's.
#pragma once

#include <functional>

#include "base/text.hpp"

namespace wheelmill::agent {

// Calls `replacement` with each image of a FROM or a `COPY --from`, after filling in `$NAME` and `${NAME}`.
// The text stays as it is wherever the function returns its argument.
std::string replace_base_images(std::string_view dockerfile, const StringMap& build_arguments,
                                const std::function<std::string(const std::string&)>& replacement);

}  // namespace wheelmill::agent
