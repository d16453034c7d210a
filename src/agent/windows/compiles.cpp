// Implements the part of compiles.hpp that the Windows agent uses.
#include "agent/compiles.hpp"

#include "base/codec.hpp"
#include "compile/activity.hpp"

namespace wheelmill::agent {

Result<std::string> read_compiles(const ReadActivity& request) {
  return codec::encode(compile::read_activity(request.compile_log, request.offset));
}

}  // namespace wheelmill::agent
