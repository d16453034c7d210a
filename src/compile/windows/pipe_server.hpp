// Answers `call_local_server` on a named pipe. Wine has no Unix sockets.
//
// Each connection carries one request and one reply. By default only the pipe's owner and the administrators
// may write to a pipe, and this one refuses other machines.
#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <memory>
#include <thread>

#include "base/windows/win32.hpp"

namespace wheelmill::compile {

class PipeServer {
 public:
  // Called on a new thread for each request.
  using Answer = std::function<std::string(std::string_view request)>;

  static Result<std::unique_ptr<PipeServer>> start(Answer answer);
  // Waits for the requests that are being answered.
  ~PipeServer();

  const std::string& address() const { return address_; }

 private:
  struct Client {
    std::atomic<bool> is_over = false;
    std::jthread thread;
  };

  PipeServer(std::string address, win32::Handle first, Answer answer);
  void accept_clients(win32::Handle pipe, const std::stop_token& stop);

  std::string address_;
  Answer answer_;
  std::list<Client> clients_;  // Only the accepting thread uses this list, until the destructor runs.
  std::jthread acceptor_;
};

}  // namespace wheelmill::compile
