// Copies many files through one channel. A request for each file would cost a round trip and a thread.
//
// Both sides know the list of files, so the channel carries only their contents, in order. A file is a series
// of pieces. Each piece starts with its 32-bit size, and an empty piece ends the file. Its 64-bit
// modification time follows.
#pragma once

#include <functional>

#include "agent/protocol/stream.hpp"
#include "base/text.hpp"

namespace wheelmill::agent {

struct BatchOptions {
  std::function<void(std::string_view)> watch;  // Also receives the files' contents.
  bool keeps_times = false;
};

// Both functions return false if the other end stopped before the last file was complete.
Result<bool> send_batch(Channel& channel, const Strings& paths, const std::stop_token& stop);
// Creates the files' parent directories.
Result<bool> receive_batch(Channel& channel, const Strings& paths, const BatchOptions& options);

}  // namespace wheelmill::agent
