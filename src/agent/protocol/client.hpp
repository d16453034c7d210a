// The engine's end of the protocol. Everything that the engine does inside a job goes through this class, so
// the same code works for sandboxes, containers and remote machines.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <stop_token>
#include <thread>

#include "agent/protocol/file_batch.hpp"
#include "agent/protocol/protocol.hpp"
#include "agent/protocol/stream.hpp"

namespace wheelmill::agent {

// Paths are in the job, except for parameters named `local`. All methods are thread-safe.
class Client {
 public:
  using Sink = std::function<void(std::string_view)>;

  Client(Fd input, Fd output);
  ~Client() { hang_up(); }

  // When `stop` is requested, the program is interrupted, then terminated, then killed.
  Result<Exit> execute(const Execute& request, const Sink& output, const std::stop_token& stop);

  Result<> write_file(const std::string& path, std::string_view contents, uint32_t mode = 0666);
  Result<> send_file(const std::string& local, const std::string& path, const std::stop_token& stop);
  Result<> stream_file(const std::string& path, const Sink& contents, const std::stop_token& stop);
  // If `watch` is given, it also receives the file's contents.
  Result<> fetch_file(const std::string& path, const std::string& local, const std::stop_token& stop,
                      const Sink& watch = {});
  // For many files, these are much faster than a call for each. The two lists are in the same order.
  Result<> send_files(const Strings& local, const WriteFiles& request, const std::stop_token& stop);
  Result<> fetch_files(const Strings& paths, const Strings& local, const std::stop_token& stop,
                       const BatchOptions& options);
  Result<std::string> read_file(const std::string& path);
  Result<Strings> find_files(const FindFiles& request);
  Result<Strings> find_paths(const FindPaths& request);
  Result<> make_directory(const MakeDirectory& request);
  // The lock is held until the returned channel is destroyed.
  Result<Channel> lock(const std::string& path, const std::stop_token& stop);

  Result<> leave_files();
  // Opens a raw channel, for requests that exchange data in both directions.
  Channel open(const Request& request);

  // Ends the job immediately. Calls that are in progress fail.
  void hang_up() { connection_.hang_up(); }

 private:
  friend class Tunnel;

  // `take` is called on the reader thread for each connection to the tunnel, until `remove_tunnel` returns.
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
