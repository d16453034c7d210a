#include "agent/protocol/greeting.hpp"

#include <unistd.h>

#include "agent/protocol/stream.hpp"
#include "base/codec.hpp"

namespace wheelmill::agent {

Result<JobSpec> read_spec() {
  const auto name = TRY(read_message(STDIN_FILENO));
  if (name != protocol_name) {
    return fail("protocol mismatch: wheelmill uses \"{}\", but its agent uses \"{}\"", name, protocol_name)
        .help("install both from the same release");
  }
  auto spec = codec::decode<JobSpec>(TRY(read_message(STDIN_FILENO)));
  if (!spec) return fail("the engine sent a malformed job");
  return *std::move(spec);
}

void tell(Progress::Kind kind, std::string_view text, bool is_root) {
  best_effort(
      write_message(STDOUT_FILENO, codec::encode(Greeting(Progress{kind, std::string(text), is_root}))));
}

Result<> tell_place(const JobPlace& place) {
  return write_message(STDOUT_FILENO, codec::encode(Greeting(place)));
}

}  // namespace wheelmill::agent
