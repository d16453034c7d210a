// Serves a Helper on a Unix socket, for the launchers of this machine.
#pragma once

#include <memory>
#include <thread>
#include <vector>

#include "base/fd.hpp"
#include "remote/helper.hpp"

namespace wheelmill::remote {

class HelperServer {
 public:
  // `helper` must outlive the server. Only the user may have access to the directory of `path`.
  static Result<std::unique_ptr<HelperServer>> start(Helper& helper, const std::string& path);
  // Waits for the requests that are being answered.
  ~HelperServer();

 private:
  HelperServer(Helper& helper, Fd listener);

  Fd listener_;
  std::vector<std::jthread> workers_;
};

}  // namespace wheelmill::remote
