#include "compile/windows/pipe_server.hpp"

#include "base/files.hpp"
#include "compile/system.hpp"
#include "compile/workers/message_stream.hpp"

namespace wheelmill::compile {
namespace {

constexpr DWORD pipe_buffer_size = 64 << 10;

win32::Handle make_pipe_instance(const std::string& address, DWORD flags = 0) {
  return win32::own(CreateNamedPipeW(win32::wide(address).c_str(), PIPE_ACCESS_DUPLEX | flags,
                                     PIPE_REJECT_REMOTE_CLIENTS, PIPE_UNLIMITED_INSTANCES, pipe_buffer_size,
                                     pipe_buffer_size, 0, nullptr));
}

win32::Handle connect_to_pipe(const std::string& address) {
  constexpr DWORD patience_ms = 30'000;
  const auto name = win32::wide(address);
  for (;;) {
    auto pipe = win32::own(CreateFileW(name.c_str(), GENERIC_READ | GENERIC_WRITE, 0, nullptr, OPEN_EXISTING,
                                       SECURITY_SQOS_PRESENT | SECURITY_ANONYMOUS, nullptr));
    if (pipe || GetLastError() != ERROR_PIPE_BUSY || WaitNamedPipeW(name.c_str(), patience_ms) == 0)
      return pipe;
  }
}

MessageStream stream_over(HANDLE pipe) {
  const auto read = [pipe]() -> std::optional<std::string> {
    std::string bytes(pipe_buffer_size, '\0');
    DWORD count = 0;
    if (ReadFile(pipe, bytes.data(), bytes.size(), &count, nullptr) == 0) return std::nullopt;
    bytes.resize(count);
    return bytes;
  };
  const auto write = [pipe](std::string_view bytes) {
    DWORD count = 0;
    return WriteFile(pipe, bytes.data(), bytes.size(), &count, nullptr) != 0 && count == bytes.size();
  };
  return {read, write};
}

}  // namespace

std::optional<std::string> call_local_server(const std::string& address, std::string_view request) {
  const auto pipe = connect_to_pipe(address);
  if (!pipe) return std::nullopt;
  auto server = stream_over(pipe.get());
  return server.send(request) ? server.receive() : std::nullopt;
}

Result<std::unique_ptr<PipeServer>> PipeServer::start(Answer answer) {
  auto address = R"(\\.\pipe\wheelmill-)" + random_name(20);
  auto first = make_pipe_instance(address, FILE_FLAG_FIRST_PIPE_INSTANCE);
  if (!first) return win32::fail_last("make", "a pipe");
  return std::unique_ptr<PipeServer>(new PipeServer(std::move(address), std::move(first), std::move(answer)));
}

PipeServer::PipeServer(std::string address, win32::Handle first, Answer answer)
    : address_(std::move(address)),
      answer_(std::move(answer)),
      acceptor_([this, pipe = std::move(first)](const std::stop_token& stop) mutable {
        accept_clients(std::move(pipe), stop);
      }) {}

void PipeServer::accept_clients(win32::Handle pipe, const std::stop_token& stop) {
  while (pipe) {
    ConnectNamedPipe(pipe.get(), nullptr);
    if (stop.stop_requested()) return;
    clients_.remove_if([](const Client& client) { return client.is_over.load(); });
    auto& client = clients_.emplace_back();
    // The next instance is made first, because the name exists only while it has an instance.
    client.thread = std::jthread(
        [this, &client, connected = std::exchange(pipe, make_pipe_instance(address_))]() mutable {
          auto stream = stream_over(connected.get());
          if (const auto request = stream.receive(); request && stream.send(answer_(*request)))
            FlushFileBuffers(connected.get());
          connected.reset();
          client.is_over = true;
        });
  }
}

PipeServer::~PipeServer() {
  acceptor_.request_stop();
  // This wakes the thread that waits for a client.
  connect_to_pipe(address_);
}

}  // namespace wheelmill::compile
