// The engine's end of the protocol: everything that it can do inside a job.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <stop_token>
#include <thread>

#include "agent/protocol/protocol.hpp"
#include "agent/protocol/stream.hpp"

namespace wheelmill::agent {

// Paths are the job's, except those called `local`. Any thread may call any method.
class Client {
 public:
  using Sink = std::function<void(std::string_view)>;

  Client(Fd input, Fd output);
  ~Client() { hang_up(); }

  // After `stop`, the program is interrupted, then terminated, then killed.
  Result<Exit> execute(const Execute& request, const Sink& output, const std::stop_token& stop);

  Result<> write_file(const std::string& path, std::string_view contents, uint32_t mode = 0666);
  Result<> send_file(const std::string& local, const std::string& path, const std::stop_token& stop);
  Result<> stream_file(const std::string& path, const Sink& contents, const std::stop_token& stop);
  // `watch`, if given, sees the contents too.
  Result<> fetch_file(const std::string& path, const std::string& local, const std::stop_token& stop,
                      const Sink& watch = {});
  Result<std::string> read_file(const std::string& path);
  Result<Strings> find_files(const FindFiles& request);
  Result<Strings> find_paths(const FindPaths& request);
  Result<> make_directory(const MakeDirectory& request);
  // The lock is held as long as the channel lives.
  Result<Channel> lock(const std::string& path, const std::stop_token& stop);

  Result<> leave_files();
  // For the requests that are a conversation.
  Channel open(const Request& request);

  // Ends the job at once. Calls under way fail.
  void hang_up() { connection_.hang_up(); }

 private:
  friend class Tunnel;

  // `take` gets the tunnel's connections, on the reading thread, until `remove_tunnel` returns.
  uint32_t add_tunnel(std::function<void(Channel, const Listen&)> take);
  void remove_tunnel(uint32_t tunnel);
  void accept(Channel channel, const std::string& request);

  std::mutex tunnels_mutex_;
  std::map<uint32_t, std::function<void(Channel, const Listen&)>> tunnels_;
  uint32_t last_tunnel_ = 0;
  Connection connection_;
  std::jthread reader_;
};

}  // namespace wheelmill::agent
