#include "wheel/packaging/digest.hpp"

#include <array>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/encoding.hpp"

namespace wheelmill::wheel {

Algorithm algorithm_of(std::string_view hash) {
  if (hash.starts_with("sha256=")) return Algorithm::sha256;
  if (hash.starts_with("sha384=")) return Algorithm::sha384;
  return hash.starts_with("sha512=") ? Algorithm::sha512 : Algorithm::none;
}

Digest::Digest(Algorithm algorithm) : algorithm_(algorithm) {
  (algorithm == Algorithm::sha384 ? SHA384_Init : SHA512_Init)(&sha512_);
}

Digest& Digest::add(std::string_view bytes) {
  if (algorithm_ == Algorithm::sha256) {
    sha256_.add(bytes);
  } else if (algorithm_ != Algorithm::none) {
    SHA512_Update(&sha512_, bytes.data(), bytes.size());
  }
  return *this;
}

std::string Digest::text() const {
  if (algorithm_ == Algorithm::none) return {};
  std::string bytes = sha256_.bytes();
  if (algorithm_ != Algorithm::sha256) {
    auto state = sha512_;
    bytes.resize(state.md_len);
    SHA512_Final(reinterpret_cast<unsigned char*>(bytes.data()), &state);
  }
  return fmt::format("sha{}={}", bytes.size() * 8, to_url_safe_base64(bytes));
}

struct BackgroundDigest::Queue {
  // A ring buffer. The pieces from `hashed` up to `added` belong to the hashing thread.
  std::array<std::string, 8> pieces;
  size_t added = 0;
  size_t hashed = 0;
  bool closed = false;
  std::mutex mutex;
  std::condition_variable changed;
  std::thread thread;
};

BackgroundDigest::BackgroundDigest(Digest& digest) : queue_(std::make_unique<Queue>()) {
  queue_->thread = std::thread([&digest, &queue = *queue_] {
    std::unique_lock lock(queue.mutex);
    while (true) {
      queue.changed.wait(lock, [&] { return queue.hashed < queue.added || queue.closed; });
      if (queue.hashed == queue.added) return;
      lock.unlock();
      digest.add(queue.pieces[queue.hashed % queue.pieces.size()]);
      lock.lock();
      ++queue.hashed;
      queue.changed.notify_one();
    }
  });
}

BackgroundDigest::~BackgroundDigest() {
  std::unique_lock lock(queue_->mutex);
  queue_->closed = true;
  lock.unlock();
  queue_->changed.notify_one();
  queue_->thread.join();
}

void BackgroundDigest::add(std::string_view bytes) {
  auto& queue = *queue_;
  std::unique_lock lock(queue.mutex);
  queue.changed.wait(lock, [&] { return queue.added - queue.hashed < queue.pieces.size(); });
  lock.unlock();
  queue.pieces[queue.added % queue.pieces.size()] = bytes;
  lock.lock();
  ++queue.added;
  queue.changed.notify_one();
}

}  // namespace wheelmill::wheel
