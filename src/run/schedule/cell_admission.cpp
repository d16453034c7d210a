#include "run/schedule/cell_admission.hpp"

#include <sys/statvfs.h>

#include "base/files.hpp"
#include "compile/admission/ledger.hpp"
#include "hash/sha256.hpp"

namespace wheelmill::run {
namespace {

// The space that is reserved for a job unless the job is known to need more.
constexpr uint64_t minimum_claim = 500'000'000;

}  // namespace

uint64_t free_bytes(const std::string& directory) {
  struct statvfs disk{};
  if (statvfs(directory.c_str(), &disk) != 0)
    return errno == ENOENT && directory != "/" ? free_bytes(parent_path(directory)) : INT64_MAX;
  return disk.f_blocks == 0 ? INT64_MAX : disk.f_bavail * disk.f_frsize;
}

CellAdmission::Claim::~Claim() {
  const std::lock_guard lock(admission_.mutex_);
  admission_.claimed_ -= bytes_;
  admission_.changed_.notify_all();
}

std::string CellAdmission::footprint_file(const std::string& job) const {
  hash::Sha256 hash;
  hash.add(job);
  return join_path(cache_.footprints(), hash.hex().substr(0, 32));
}

void CellAdmission::record_disk_usage(const std::string& job, uint64_t bytes) const {
  if (bytes <= minimum_claim) return best_effort(remove_tree(footprint_file(job)));
  best_effort(make_directories(cache_.footprints()));
  best_effort(write_file_atomically(footprint_file(job), std::to_string(bytes)));
}

CellAdmission::Obstacle CellAdmission::obstacle(uint64_t wanted) const {
  const uint64_t free = free_bytes(cache_.root);
  // The running cells have already used part of their reserved space, and are expected to use the rest.
  const uint64_t taken = free_when_idle_ - std::min(free_when_idle_, free);
  const uint64_t still_needed = claimed_ - std::min(claimed_, taken);
  if (free < still_needed + wanted) {
    return {Obstacle::Kind::disk_space,
            fmt::format("disk space: it may need {}, and only {} is available", format_size(wanted),
                        format_size(free - std::min(free, still_needed)))};
  }
  if (compile::is_saturated(cache_.ledger()))
    return {Obstacle::Kind::compile_queue, "queued compiles to start"};
  return {};
}

std::unique_ptr<CellAdmission::Claim> CellAdmission::enter(
    const std::string& job, const std::function<void(const std::string&)>& on_wait,
    const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  for (auto reported = Obstacle::Kind::none; !stop.stop_requested();) {
    const auto recorded = parse_integer(read_file(footprint_file(job)).value_or("")).value_or(0);
    const auto wanted =
        std::cmp_greater(recorded, minimum_claim) ? static_cast<uint64_t>(recorded) : minimum_claim;
    if (claimed_ == 0) free_when_idle_ = free_bytes(cache_.root);
    const auto reason = claimed_ == 0 ? Obstacle{} : obstacle(wanted);
    if (reason.kind == Obstacle::Kind::none) {
      claimed_ += wanted;
      return std::make_unique<Claim>(*this, wanted);
    }
    // The figures in the text change all the time, so only a new kind of obstacle is reported.
    if (std::exchange(reported, reason.kind) != reason.kind) on_wait(reason.text);
    changed_.wait_for(lock, stop, std::chrono::seconds(1),
                      [&, before = claimed_] { return claimed_ < before; });
  }
  return nullptr;
}

}  // namespace wheelmill::run
