#include "agent/protocol/client.hpp"

#include <fcntl.h>

#include <array>

#include "base/codec.hpp"
#include "base/files.hpp"

namespace wheelmill::agent {
namespace {

template <class T>
Result<T> decoded(const Result<std::string>& reply) {
  auto value = codec::decode<T>(TRY(reply));
  if (!value) return fail("the job's agent sent a malformed reply");
  return *std::move(value);
}

Result<> succeeded(Channel& channel) {
  TRY(channel.result());
  return {};
}

Result<std::string> receive_all(Channel channel, const Client::Sink& sink, const std::stop_token& stop) {
  const std::stop_callback on_stop(stop, [&] { channel.stop(); });
  while (const auto piece = channel.receive()) sink(*piece);
  return channel.result();
}

}  // namespace

Client::Client(Fd input, Fd output)
    : connection_(std::move(input), std::move(output), Connection::Side::engine), reader_([this] {
        connection_.read_until_closed(
            [this](Channel channel, const std::string& request) { accept(std::move(channel), request); });
      }) {}

Channel Client::open(const Request& request) { return connection_.open(codec::encode(request)); }

Result<> Client::leave_files() {
  auto channel = open(LeaveFiles{});
  return succeeded(channel);
}

uint32_t Client::add_tunnel(std::function<void(Channel, const Listen&)> take) {
  const std::lock_guard lock(tunnels_mutex_);
  tunnels_[++last_tunnel_] = std::move(take);
  return last_tunnel_;
}

void Client::remove_tunnel(uint32_t tunnel) {
  const std::lock_guard lock(tunnels_mutex_);
  tunnels_.erase(tunnel);
}

void Client::accept(Channel channel, const std::string& request) {
  const auto listen = codec::decode<Listen>(request);
  const std::lock_guard lock(tunnels_mutex_);
  const auto found = listen ? tunnels_.find(listen->tunnel) : tunnels_.end();
  if (found == tunnels_.end()) {
    channel.close(fail("the engine has no such tunnel"));
  } else {
    found->second(std::move(channel), *listen);
  }
}

Result<Exit> Client::execute(const Execute& request, const Sink& output, const std::stop_token& stop) {
  auto exit = TRY(decoded<Exit>(receive_all(open(request), output, stop)));
  exit.taken.resize(request.take_after.size());
  return exit;
}

Result<> Client::write_file(const std::string& path, std::string_view contents, uint32_t mode) {
  auto channel = open(WriteFile{path, mode});
  channel.send(contents);
  channel.end();
  return succeeded(channel);
}

Result<> Client::send_file(const std::string& local, const std::string& path, const std::stop_token& stop) {
  const Fd file = TRY(open_file(local, O_RDONLY));
  auto channel = open(WriteFile{path});
  std::array<char, 65536> buffer;
  while (const size_t count = TRY(read_some(file.get(), buffer))) {
    if (stop.stop_requested()) return fail("stopped writing {}", path);
    if (!channel.send({buffer.data(), count})) break;
  }
  channel.end();
  return succeeded(channel);
}

Result<> Client::stream_file(const std::string& path, const Sink& contents, const std::stop_token& stop) {
  TRY(receive_all(open(ReadFile{path}), contents, stop));
  return {};
}

Result<> Client::fetch_file(const std::string& path, const std::string& local, const std::stop_token& stop,
                            const Sink& watch) {
  TRY(make_directories(parent_path(local)));
  const Fd file = TRY(open_file(local, O_WRONLY | O_CREAT | O_EXCL));
  Result<> written;
  const auto write = [&](std::string_view piece) {
    if (watch) watch(piece);
    if (written) written = write_all(file.get(), piece, local);
  };
  TRY(stream_file(path, write, stop));
  return written;
}

Result<> Client::send_files(const Strings& local, const WriteFiles& request, const std::stop_token& stop) {
  auto channel = open(request);
  TRY(send_batch(channel, local, stop));
  channel.end();
  return succeeded(channel);
}

Result<> Client::fetch_files(const Strings& paths, const Strings& local, const std::stop_token& stop,
                             const BatchOptions& options) {
  auto channel = open(ReadFiles{paths});
  const std::stop_callback on_stop(stop, [&] { channel.stop(); });
  const bool complete = TRY(receive_batch(channel, local, options));
  TRY(succeeded(channel));
  if (!complete) return fail("stopped reading the job's files");
  return {};
}

Result<std::string> Client::read_file(const std::string& path) {
  std::string contents;
  TRY(stream_file(path, [&](std::string_view piece) { contents += piece; }, {}));
  return contents;
}

Result<Strings> Client::find_files(const FindFiles& request) {
  return decoded<Strings>(open(request).result());
}

Result<Strings> Client::find_paths(const FindPaths& request) {
  return decoded<Strings>(open(request).result());
}

Result<> Client::make_directory(const MakeDirectory& request) {
  auto channel = open(request);
  return succeeded(channel);
}

Result<Channel> Client::lock(const std::string& path, const std::stop_token& stop) {
  auto channel = open(Lock{path});
  {
    const std::stop_callback on_stop(stop, [&] { channel.stop(); });
    if (!channel.receive()) TRY(channel.result());
  }
  return channel;
}

}  // namespace wheelmill::agent
