// Uploads bundles in the background, so that a compile does not wait for the network.
//
// An upload starts at once. So what a job has compiled is in the store even if the job is killed.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "remote/guarded_store.hpp"
#include "remote/names.hpp"

namespace wheelmill::remote {

// Several threads may use one Uploads at once.
class Uploads {
 public:
  // Gets the number of bytes that were stored, or nothing if the upload was given up.
  using OnEnd = std::function<void(const std::string& key, std::optional<uint64_t> bytes)>;

  // The references must outlive this object.
  Uploads(GuardedStore& store, const Names& names, OnEnd on_end);

  void add(const std::string& key, std::string bundle);
  // Returns a bundle that has not reached the store yet.
  std::optional<std::string> pending(const std::string& key);
  // Waits until no upload is left. From now on, an upload waits for a rate limit but not for a failed store.
  void flush();

 private:
  void work(const std::stop_token& stop);
  std::optional<uint64_t> upload(const std::string& key, const std::string& bundle,
                                 const std::stop_token& stop);

  GuardedStore& store_;
  const Names& names_;
  OnEnd on_end_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  StringMap bundles_;  // By key. An entry stays until its upload has ended.
  std::deque<std::string> queue_;
  uint64_t pending_bytes_ = 0;
  bool is_flushing_ = false;
  std::vector<std::jthread> workers_;
};

}  // namespace wheelmill::remote
