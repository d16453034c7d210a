#include "backend/slurm.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <thread>

#include "backend/agent_upload.hpp"
#include "base/files.hpp"

namespace wheelmill::backend {
namespace {

// Slurm's time limit is this much longer than the job's, so that post steps and cleanup can still run.
constexpr int extra_minutes = 5;

struct Ending {
  std::string_view state;
  std::string_view sign;  // Text in srun's error output that indicates this state.
  std::string_view words;
  bool is_worth_retrying;
};

constexpr std::array<Ending, 8> endings{{
    {"NODE_FAIL", "node failure", "its node failed", true},
    {"BOOT_FAIL", "boot failure", "its node did not boot", true},
    {"PREEMPTED", "due to preemption", "it was pre-empted", true},
    {"TIMEOUT", "due to time limit", "it ran past Slurm's time limit", false},
    {"DEADLINE", "due to deadline", "it ran past Slurm's deadline", false},
    {"OUT_OF_MEMORY", "oom-kill", "it ran out of the memory that Slurm gave it", false},
    // Slurm 23.02 changed the spelling.
    {"OUT_OF_MEMORY", "oom_kill", "it ran out of the memory that Slurm gave it", false},
    {"CANCELLED", "cancelled at", "somebody cancelled it in Slurm", false},
}};

class SlurmTransport final : public Transport {
 public:
  SlurmTransport(const Offer& offer, const Booking& booking)
      : srun_(srun_arguments(offer, booking, name_)),
        environment_(environment_for_slurm(current_environment(), offer.slurm.partition)),
        scratch_(offer.slurm.scratch),
        brings_agent_(booking.brings_agent) {}

  Result<Command> command(const std::string& agent_program) override {
    TRY(check_srun());
    own_programs_ = parent_path(agent_program);
    auto arguments = srun_;
    arguments.insert(arguments.begin(), {agent_program, "slurm", name_});
    const auto on_node = brings_agent_ ? Strings{"/bin/sh", "-c", upload_script(DefaultDirectory::temporary)}
                                       : Strings{agent_program, "outer"};
    arguments.insert(arguments.end(), on_node.begin(), on_node.end());
    return Command{std::move(arguments), environment_};
  }

  bool prepares_on_machine() const override { return brings_agent_; }

  Result<> prepare(int input, int output, agent::JobSpec& spec) override {
    if (brings_agent_) spec.cache_directory = TRY(upload_agent(input, output, own_programs_, {scratch_}));
    return {};
  }

  std::string first_wait() const override { return "Slurm to start it"; }

  // Reports why the job is pending. The polling interval grows, to limit the load on Slurm.
  void watch_queue(int output, const Listener& listener) const override {
    std::string reported;
    pollfd watched{output, POLLIN};
    for (int pause_ms = 2000; poll(&watched, 1, pause_ms) <= 0; pause_ms = std::min(pause_ms * 4, 600'000)) {
      const auto fields = ask_queue("%T|%i|%r");
      if (fields.size() != 3 || fields[0] != "PENDING" || std::exchange(reported, fields[2]) == fields[2])
        continue;
      const bool is_stuck = fields[2].starts_with("Partition") || fields[2].starts_with("ReqNodeNotAvail") ||
                            fields[2].contains("DOWN");
      listener({agent::Progress::Kind::waiting,
                fmt::format(
                    "Slurm job {} ({}){}", fields[1], fields[2],
                    is_stuck ? ", which cannot start in the cluster's current state; see `wheelmill doctor`"
                             : "")});
    }
  }

  // Drops srun's own lines about how the agent exited.
  std::string error_output(const CommandExit& command_exit) const override {
    std::string kept;
    for (const auto line : split_lines(command_exit.error_output)) {
      if (!line.starts_with("srun: ") || !line.contains(": task 0: ")) kept.append(line).append("\n");
    }
    return kept;
  }

  // Uses squeue and srun's messages, because the exit status does not give the reason and sacct may be
  // unavailable.
  std::optional<Loss> loss(const CommandExit& command_exit) const override {
    using namespace std::chrono_literals;
    const auto text = to_lower(command_exit.error_output);
    // The state COMPLETING hides how the job ended. Wait for the final state only if srun printed an error.
    auto state = ask_queue("%T").front();
    for (auto pause = 100ms; !text.empty() && pause < 20s && (state == "COMPLETING" || state == "RUNNING");
         pause *= 2) {
      std::this_thread::sleep_for(pause);
      state = ask_queue("%T").front();
    }
    const auto* ending = std::ranges::find(endings, state, &Ending::state);
    if (ending == endings.end())
      ending = std::ranges::find_if(endings, [&](const Ending& one) { return text.contains(one.sign); });
    if (ending == endings.end()) return std::nullopt;
    return Loss{fmt::format("{} ({}{})", ending->words, ending->state,
                            command_exit.machine.empty() ? "" : " on " + command_exit.machine),
                ending->is_worth_retrying};
  }

 private:
  Strings ask_queue(std::string_view format) const {
    const auto answer = capture({{"squeue", "--noheader", "--states=all", "--name=" + name_,
                                  fmt::format("--user={}", getuid()), fmt::format("--format={}", format)},
                                 environment_})
                            .value_or(Captured{});
    const auto fields = split(trim(answer.output), '|');
    return {fields.begin(), fields.end()};
  }

  std::string name_ = "wheelmill-" + random_name(10);
  Strings srun_;
  StringMap environment_;
  std::string scratch_;
  bool brings_agent_;
  std::string own_programs_;
};

}  // namespace

Result<> check_srun() {
  if (find_program("srun", environment_value("PATH"))) return {};
  return fail("the slurm back end needs srun, which is not on the PATH")
      .help("run wheelmill on a login node");
}

StringMap environment_for_slurm(StringMap environment, const std::string& partition) {
  std::erase_if(environment, [](const auto& item) {
    return item.first.starts_with("SQUEUE_") || item.first.starts_with("SINFO_") ||
           item.first.ends_with("_VISIBLE_DEVICES");
  });
  if (value_or(environment, "SLURM_JOB_ID").empty()) return environment;
  if (environment.contains("SLURM_JOB_ACCOUNT"))
    environment.emplace("SLURM_ACCOUNT", environment["SLURM_JOB_ACCOUNT"]);
  // Another partition may not accept this job's QOS.
  if (environment.contains("SLURM_JOB_QOS") &&
      (partition.empty() || partition == value_or(environment, "SLURM_JOB_PARTITION")))
    environment.emplace("SLURM_QOS", environment["SLURM_JOB_QOS"]);
  // The others describe this allocation, and would make the new job a step of it.
  const Strings kept{"SLURM_ACCOUNT", "SLURM_QOS", "SLURM_PARTITION", "SLURM_RESERVATION", "SLURM_JWT"};
  std::erase_if(environment, [&](const auto& item) {
    return item.first.starts_with("SLURM_") && !item.first.starts_with("SLURM_CONF") &&
           std::ranges::count(kept, item.first) == 0;
  });
  return environment;
}

Offer sized_for_worker(Offer offer) {
  const auto& partition = offer.slurm.partition;
  const auto environment = environment_for_slurm(current_environment(), partition);
  const auto nodes =
      capture({{"sinfo", "--noheader", "--exact", "--format=%P %c %m"}, environment}).value_or(Captured{});
  if (partition.empty()) offer.slurm.partition = value_or(environment, "SLURM_PARTITION");
  return sized_for_worker(std::move(offer), nodes.output);
}

Offer sized_for_worker(Offer offer, std::string_view nodes) {
  // A larger request would wait longer for a node. One kernel of flash-attention needs almost this memory.
  constexpr int64_t most_cpus = 16;
  constexpr int64_t mebibytes_per_cpu = 4608;
  const auto has_option = [&](std::string_view start) {
    return std::ranges::any_of(offer.slurm.options,
                               [&](const auto& option) { return option.starts_with(start); });
  };
  const auto wanted = split(offer.slurm.partition, ',');
  std::optional<int64_t> node_cpus;
  int64_t per_cpu = mebibytes_per_cpu;
  for (const auto line : split_lines(nodes)) {
    const auto words = split_words(line);
    if (words.size() != 3) continue;
    // The default partition has a star.
    const auto name = words[0].substr(0, words[0].find('*'));
    const auto cpus = parse_integer(words[1]).value_or(0);
    if (cpus <= 0 ||
        (offer.slurm.partition.empty() ? name == words[0] : std::ranges::count(wanted, name) == 0))
      continue;
    node_cpus = std::min(node_cpus.value_or(most_cpus), cpus);
    per_cpu = std::min(per_cpu, parse_integer(words[2]).value_or(0) / cpus);
  }
  if (!node_cpus || has_option("--cpus-per-task") || has_option("-c") || has_option("--exclusive"))
    return offer;
  if (offer.cpus == 0) offer.cpus = static_cast<int>(*node_cpus);
  // A cluster that does not track memory lists 1 MB for each node.
  if (offer.memory_bytes == 0 && per_cpu > 0 && !has_option("--mem"))
    offer.memory_bytes = static_cast<uint64_t>(per_cpu * offer.cpus) << 20;
  return offer;
}

Strings srun_arguments(const Offer& offer, const Booking& booking, const std::string& job_name) {
  const auto& slurm = offer.slurm;
  // Without --unbuffered, Slurm would buffer the stream until the end of a line.
  Strings arguments{"srun",    "--job-name=" + job_name, "--nodes=1", "--ntasks=1", "--unbuffered",
                    "--quiet", "--export=ALL",           "--chdir=/", "--mpi=none"};
  if (!slurm.partition.empty()) arguments.push_back("--partition=" + slurm.partition);
  if (!booking.node.empty()) arguments.push_back("--nodelist=" + booking.node);
  if (!booking.excluded_nodes.empty()) arguments.push_back("--exclude=" + join(booking.excluded_nodes, ","));
  if (offer.cpus > 0) arguments.push_back(fmt::format("--cpus-per-task={}", offer.cpus));
  if (offer.memory_bytes > 0)
    arguments.push_back(fmt::format("--mem={}M", ((offer.memory_bytes - 1) >> 20) + 1));
  if (offer.gpus && offer.gpus->count > 0) {
    const auto& model = offer.gpus->model;
    arguments.push_back(fmt::format("--gres=gpu:{}{}", model.empty() ? "" : model + ":", offer.gpus->count));
  }
  int minutes =
      booking.minutes > 0 ? static_cast<int>(std::ceil(std::min(booking.minutes, 1e7))) + extra_minutes : 0;
  if (slurm.max_minutes > 0 && (minutes == 0 || minutes > slurm.max_minutes)) minutes = slurm.max_minutes;
  if (minutes > 0) arguments.push_back(fmt::format("--time={}", minutes));
  arguments.insert(arguments.end(), slurm.options.begin(), slurm.options.end());
  return arguments;
}

std::unique_ptr<Transport> slurm_transport(const Offer& offer, const Booking& booking) {
  return std::make_unique<SlurmTransport>(offer, booking);
}

}  // namespace wheelmill::backend
