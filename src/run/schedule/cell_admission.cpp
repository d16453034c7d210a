#include "run/schedule/cell_admission.hpp"

#include <sys/statvfs.h>

#include "base/files.hpp"
#include "compile/admission/ledger.hpp"
#include "hash/sha256.hpp"

namespace wheelmill::run {
namespace {

// Claimed for a job that is not known to take more.
constexpr uint64_t least_claim = 500'000'000;

}  // namespace

uint64_t free_bytes(const std::string& directory) {
  struct statvfs disk{};
  if (statvfs(directory.c_str(), &disk) != 0)
    return errno == ENOENT && directory != "/" ? free_bytes(parent_path(directory)) : INT64_MAX;
  return disk.f_blocks == 0 ? INT64_MAX : disk.f_bavail * disk.f_frsize;
}

CellAdmission::Claim::~Claim() {
  const std::lock_guard lock(room_.mutex_);
  room_.claimed_ -= bytes_;
  room_.changed_.notify_all();
}

std::string CellAdmission::footprint_file(const std::string& job) const {
  hash::Sha256 hash;
  hash.add(job);
  return join_path(cache_.footprints(), hash.hex().substr(0, 32));
}

void CellAdmission::learn(const std::string& job, uint64_t bytes) const {
  if (bytes <= least_claim) return best_effort(remove_tree(footprint_file(job)));
  best_effort(make_directories(cache_.footprints()));
  best_effort(write_file_atomically(footprint_file(job), std::to_string(bytes)));
}

CellAdmission::Obstacle CellAdmission::obstacle(uint64_t wanted) const {
  const uint64_t free = free_bytes(cache_.root);
  // The running cells have taken part of their claims, and will take the rest.
  const uint64_t taken = free_when_idle_ - std::min(free_when_idle_, free);
  const uint64_t to_come = claimed_ - std::min(claimed_, taken);
  if (free < to_come + wanted) {
    return {Obstacle::Kind::disk_space,
            fmt::format("disk space: it may take {}, and {} is to spare", format_size(wanted),
                        format_size(free - std::min(free, to_come)))};
  }
  if (compile::is_saturated(cache_.ledger()))
    return {Obstacle::Kind::compile_queue, "the compiles that are queueing"};
  return {};
}

std::unique_ptr<CellAdmission::Claim> CellAdmission::enter(
    const std::string& job, const std::function<void(const std::string&)>& tell,
    const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  for (auto told = Obstacle::Kind::none; !stop.stop_requested();) {
    const auto learnt = parse_integer(read_file(footprint_file(job)).value_or("")).value_or(0);
    const auto wanted = std::cmp_greater(learnt, least_claim) ? static_cast<uint64_t>(learnt) : least_claim;
    if (claimed_ == 0) free_when_idle_ = free_bytes(cache_.root);
    const auto reason = claimed_ == 0 ? Obstacle{} : obstacle(wanted);
    if (reason.kind == Obstacle::Kind::none) {
      claimed_ += wanted;
      return std::make_unique<Claim>(*this, wanted);
    }
    // The figures in the text change all the time, so only a new kind of obstacle is reported.
    if (std::exchange(told, reason.kind) != reason.kind) tell(reason.text);
    changed_.wait_for(lock, stop, std::chrono::seconds(1),
                      [&, before = claimed_] { return claimed_ < before; });
  }
  return nullptr;
}

}  // namespace wheelmill::run
