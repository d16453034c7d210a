// The receiving end of a stream of bytes that is too large to hold in memory.
#pragma once

#include <functional>
#include <string_view>

#include "base/error.hpp"

namespace wheelmill {

// Receives the pieces of a stream in order. An error ends the stream.
using Sink = std::function<Result<>(std::string_view)>;

}  // namespace wheelmill
