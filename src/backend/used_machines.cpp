#include "backend/used_machines.hpp"

#include <algorithm>
#include <ctime>

#include "base/codec.hpp"
#include "base/files.hpp"
#include "hash/sha256.hpp"

namespace wheelmill::backend {
namespace {

struct MachineRecord {
  std::string choice;  // As for --runner: "ssh:HOST" or "slurm:PARTITION".
  std::string node;
  std::string directory;

  static auto fields(auto& self) { return std::tie(self.choice, self.node, self.directory); }
};

std::string records_directory(const std::string& cache_directory) {
  return cache_directory + "/used-machines/1";
}

MachineRecord record_of(const Offer& offer, const std::string& machine) {
  if (offer.backend == Backend::ssh) return {"ssh:" + offer.ssh.host, "", offer.ssh.directory};
  return {"slurm:" + offer.slurm.partition, machine, offer.slurm.scratch};
}

// A partition that --runner named may have no runner of its own. It then gets the options of another one.
Result<UsedMachine> machine_of(const MachineRecord& record, const RunnersByLabel& configured) {
  UsedMachine used{TRY(with_backend({}, record.choice)), record.node};
  auto& offer = used.offer;
  for (const auto& [label, runner] : configured) {
    const bool is_same = record_of(runner.offer, "").choice == record.choice;
    if (runner.offer.backend != offer.backend) continue;
    if (is_same) offer.ssh = runner.offer.ssh;
    if (is_same || offer.slurm.options.empty()) offer.slurm.options = runner.offer.slurm.options;
    if (is_same) break;
  }
  (record.node.empty() ? offer.ssh.directory : offer.slurm.scratch) = record.directory;
  return used;
}

}  // namespace

void remember_machine(const std::string& cache_directory, const Offer& offer, const std::string& machine) {
  if (!offer.is_remote() || offer.ssh.is_windows || cache_directory.empty()) return;
  const auto record = codec::encode(record_of(offer, machine));
  const auto directory = records_directory(cache_directory);
  if (make_directories(directory))
    best_effort(
        write_file_atomically(join_path(directory, hash::Sha256().add(record).hex().substr(0, 16)), record));
}

std::vector<UsedMachine> used_machines(const std::string& cache_directory, const RunnersByLabel& configured) {
  constexpr int64_t longest_memory_seconds = int64_t{90} * 86'400;
  std::vector<MachineRecord> records;
  for (const auto& [label, runner] : configured) {
    if (runner.offer.backend == Backend::ssh && !runner.offer.ssh.is_windows)
      records.push_back(record_of(runner.offer, ""));
  }
  const auto directory = records_directory(cache_directory);
  for (const auto& name : list_directory(directory).value_or(Strings{})) {
    const auto path = join_path(directory, name);
    const auto info = file_info(path);
    if (info && std::time(nullptr) - info->modified_ns / 1'000'000'000 > longest_memory_seconds)
      best_effort(remove_tree(path));
    if (auto record = codec::decode<MachineRecord>(read_file(path).value_or("")))
      records.push_back(*std::move(record));
  }
  std::vector<UsedMachine> machines;
  for (const auto& record : records) {
    const auto machine = machine_of(record, configured);
    if (machine && std::ranges::count(machines, *machine) == 0) machines.push_back(*machine);
  }
  std::ranges::stable_sort(machines, {}, &UsedMachine::name);
  return machines;
}

}  // namespace wheelmill::backend
