#include "pool/runners.hpp"

#include <algorithm>

#include "backend/slurm.hpp"

namespace wheelmill::pool {
namespace {

Result<backend::Runner> choose_one(const std::string& choice, const backend::RunnersByLabel& configured) {
  if (const auto found = configured.find(to_lower(choice)); found != configured.end()) {
    const auto& offer = found->second.offer;
    if (offer.is_remote() && !offer.ssh.is_windows) return found->second;
    return fail("the runner \"{}\" cannot provide workers for --compile-on", choice)
        .help(R"(a worker needs Linux, and a runner with backend = "slurm" or "ssh")");
  }
  const auto back_end = choice.substr(0, choice.find(':'));
  if (back_end == "slurm" || back_end == "ssh")
    return backend::Runner{choice, TRY(backend::with_backend({}, choice))};
  Strings choices{"slurm", "slurm:PARTITION", "ssh:HOST"};
  for (const auto& [label, runner] : configured) {
    if (runner.offer.is_remote() && !runner.offer.ssh.is_windows) choices.push_back(label);
  }
  return fail("invalid --compile-on \"{}\": there is no such runner", choice)
      .help("the choices are {}", join(choices, ", "));
}

}  // namespace

Result<std::vector<backend::Runner>> choose_runners(const Strings& choices,
                                                    const backend::RunnersByLabel& configured) {
  std::vector<backend::Runner> runners;
  for (const auto& choice : choices) {
    if (choice == "none") {
      runners.clear();
      continue;
    }
    auto runner = TRY(choose_one(choice, configured));
    if (runner.offer.backend == backend::Backend::slurm) TRY(backend::check_srun());
    runner.offer.gpus.reset();
    if (std::ranges::count(runners, runner.offer, &backend::Runner::offer) == 0)
      runners.push_back(std::move(runner));
  }
  return runners;
}

}  // namespace wheelmill::pool
