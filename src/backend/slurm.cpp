#include "backend/slurm.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <thread>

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

constexpr std::array<Ending, 7> endings{{
    {"NODE_FAIL", "node failure", "its node failed", true},
    {"BOOT_FAIL", "boot failure", "its node did not boot", true},
    {"PREEMPTED", "due to preemption", "it was pre-empted", true},
    {"TIMEOUT", "due to time limit", "it ran past Slurm's time limit", false},
    {"DEADLINE", "due to deadline", "it ran past Slurm's deadline", false},
    {"OUT_OF_MEMORY", "oom-kill", "it ran out of the memory that Slurm gave it", false},
    {"CANCELLED", "cancelled at", "somebody cancelled it in Slurm", false},
}};

// Removes environment variables that would confuse srun and squeue. Inside an allocation, SLURM_* would make
// the job a step of that allocation.
StringMap environment_for_slurm() {
  auto environment = current_environment();
  std::erase_if(environment, [](const auto& item) {
    return (item.first.starts_with("SLURM_") && !item.first.starts_with("SLURM_CONF") &&
            item.first != "SLURM_JWT" && !environment_value("SLURM_JOB_ID").empty()) ||
           item.first.starts_with("SQUEUE_") || item.first.ends_with("_VISIBLE_DEVICES");
  });
  return environment;
}

class SlurmTransport final : public Transport {
 public:
  SlurmTransport(Strings srun, std::string name) : srun_(std::move(srun)), name_(std::move(name)) {}

  Result<Command> command(const std::string& agent_program) override {
    if (!find_program("srun", environment_value("PATH")))
      return fail("the slurm back end needs srun, which is not on the PATH")
          .help("run wheelmill on a login node");
    auto arguments = srun_;
    arguments.insert(arguments.begin(), {agent_program, "slurm", name_});
    arguments.insert(arguments.end(), {agent_program, "outer"});
    return Command{std::move(arguments), environment_for_slurm()};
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
                                 environment_for_slurm()})
                            .value_or(Captured{});
    const auto fields = split(trim(answer.output), '|');
    return {fields.begin(), fields.end()};
  }

  Strings srun_;
  std::string name_;
};

}  // namespace

Strings srun_arguments(const Offer& offer, const Booking& booking, const std::string& job_name) {
  const auto& slurm = offer.slurm;
  // Without --unbuffered, Slurm would buffer the stream until the end of a line.
  Strings arguments{"srun",    "--job-name=" + job_name, "--nodes=1", "--ntasks=1", "--unbuffered",
                    "--quiet", "--export=ALL",           "--chdir=/", "--mpi=none"};
  if (!slurm.partition.empty()) arguments.push_back("--partition=" + slurm.partition);
  if (!booking.node.empty()) arguments.push_back("--nodelist=" + booking.node);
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
  const auto name = "wheelmill-" + random_name(10);
  return std::make_unique<SlurmTransport>(srun_arguments(offer, booking, name), name);
}

}  // namespace wheelmill::backend
