#include "agent/inner/server.hpp"

#include <fcntl.h>

#include <array>
#include <atomic>
#include <thread>

#include "agent/compiles.hpp"
#include "agent/inner/execute.hpp"
#include "agent/inner/listen.hpp"
#include "agent/inner/paths.hpp"
#include "agent/inner/terminal.hpp"
#include "agent/protocol/file_batch.hpp"
#include "agent/protocol/protocol.hpp"
#include "base/codec.hpp"
#include "base/files.hpp"
#include "base/glob.hpp"
#include "base/lock.hpp"

namespace wheelmill::agent {
namespace {

using Reply = Result<std::string>;

Reply answer(const Execute& request, Channel& channel) {
  return codec::encode(TRY(execute(request, channel)));
}

Reply answer(const Interact& request, Channel& channel) {
  return std::to_string(TRY(interact(request, channel)));
}

Reply answer(const TerminalSize& size, Channel& /*channel*/) {
  resize_terminal(size);
  return "";
}

std::atomic<bool> leaves_files = false;

Reply answer(const LeaveFiles& /*request*/, Channel& /*channel*/) {
  leaves_files = true;
  return "";
}

std::atomic<int> silent_seconds = 0;

Reply answer(const Heartbeat& /*request*/, Channel& /*channel*/) {
  silent_seconds = 0;
  return "";
}

Reply answer(const WriteFile& request, Channel& channel) {
  TRY(make_directories(parent_path(request.path)));
  const Fd file = TRY(open_file(request.path, O_WRONLY | O_CREAT | O_TRUNC, request.mode));
  while (const auto piece = channel.receive()) {
    TRY(write_all(file.get(), *piece, request.path));
  }
  return "";
}

Reply answer(const ReadFile& request, Channel& channel) {
  if (const auto info = file_info(request.path); info && info->kind != FileKind::file) {
    return fail("cannot read {}: it is not a file", request.path);
  }
  const Fd file = TRY(open_file(request.path, O_RDONLY));
  std::array<char, 65536> buffer;
  while (const size_t count = TRY(read_some(file.get(), buffer))) {
    if (!channel.send({buffer.data(), count})) return fail("stopped reading {}", request.path);
  }
  return "";
}

Reply answer(const WriteFiles& request, Channel& channel) {
  if (!TRY(receive_batch(channel, request.paths, {.keeps_times = request.keeps_times})))
    return fail("stopped writing the job's files");
  return "";
}

Reply answer(const ReadFiles& request, Channel& channel) {
  TRY(send_batch(channel, request.paths, channel.stop_token()));
  return "";
}

Reply answer(const FindFiles& request, Channel& /*channel*/) {
  const auto globs = TRY(parse_globs(request.patterns, request.directory, request.home));
  return codec::encode(find_files(globs, request.hidden));
}

Reply answer(const FindPaths& request, Channel& /*channel*/) {
  return codec::encode(find_paths(TRY(parse_globs(request.patterns, request.directory, request.home))));
}

Reply answer(const MakeDirectory& request, Channel& /*channel*/) {
  TRY(make_directories(request.path));
  if (!request.empty) return "";
  for (const auto& name : TRY(list_directory(request.path))) TRY(remove_tree(join_path(request.path, name)));
  return "";
}

Reply answer(const Lock& request, Channel& channel) {
  TRY(make_directories(parent_path(request.path)));
  const Fd file = TRY(open_file(request.path, O_RDWR | O_CREAT));
  // Poll, because a blocking wait for the lock could not be cancelled.
  while (!TRY(try_to_lock(file, LockMode::exclusive, request.path))) {
    if (channel.stop_token().stop_requested()) return fail("stopped waiting for {}", request.path);
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  channel.send("!");
  channel.receive();
  return "";
}

Reply answer(const ReadActivity& request, Channel& /*channel*/) { return read_compiles(request); }

Reply answer_any(std::string_view bytes, Channel& channel, const Connection& connection,
                 const WorkerHandler& worker) {
  const auto request = codec::decode<Request>(bytes);
  if (!request) return fail("the agent does not understand the request");
  const auto dispatch = [&]<class Typed>(const Typed& typed) -> Reply {
    if constexpr (std::is_same_v<Typed, Listen>) {
      TRY(listen_for_engine(typed, channel, connection));
      return "";
    } else if constexpr (std::is_same_v<Typed, WorkerCall>) {
      return worker ? worker(typed.request, channel) : fail("this agent is not a worker");
    } else {
      return answer(typed, channel);
    }
  };
  return std::visit(dispatch, *request);
}

}  // namespace

void after_silence(int seconds, std::function<void()> end) {
  std::thread([seconds, end = std::move(end)] {
    while (++silent_seconds <= seconds + 1) std::this_thread::sleep_for(std::chrono::seconds(1));
    end();
  }).detach();
}

int serve(Connection& connection, const WorkerHandler& worker) {
  connection.read_until_closed([&](Channel channel, std::string bytes) {
    std::thread([connection, worker, channel = std::move(channel), bytes = std::move(bytes)]() mutable {
      channel.close(answer_any(bytes, channel, connection, worker));
    }).detach();
  });
  return leaves_files ? leave_files_status : 0;
}

}  // namespace wheelmill::agent
