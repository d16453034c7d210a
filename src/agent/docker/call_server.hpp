// Takes the docker calls of one job, in the outer agent.
#pragma once

#include <atomic>
#include <list>
#include <thread>

#include "agent/docker/docker_job.hpp"

namespace wheelmill::agent {

class DockerCallServer {
 public:
  DockerCallServer(Fd listener, DockerJob::Setting setting, ContainerGroup& group);
  // Stops the calls that still run. The group then removes their containers.
  ~DockerCallServer();

 private:
  struct Answer {
    std::atomic<bool> is_done = false;
    std::jthread thread;
  };
  void accept_calls();
  void answer(const Fd& peer, const std::stop_token& closing);

  Fd listener_;
  DockerJob job_;
  std::list<Answer> answers_;
  std::jthread acceptor_;
};

}  // namespace wheelmill::agent
