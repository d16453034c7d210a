#include "backend/session.hpp"

#include <poll.h>

#include "base/codec.hpp"

namespace wheelmill::backend {
namespace {

// The agent's complaint is a rendered Error, or the words of bubblewrap, podman or srun.
Failure start_failure(bool is_sandbox, std::string_view complaint) {
  if (complaint.starts_with("error: ")) complaint.remove_prefix(7);
  const size_t help = complaint.find("\nhelp: ");
  const auto cause = complaint.empty() ? "the agent ended without a word" : trim(complaint.substr(0, help));
  if (help != std::string_view::npos) return fail("{}", cause).help("{}", trim(complaint.substr(help + 7)));
  if (!is_sandbox) return fail("the job cannot start: {}", cause);
  return fail("the sandbox cannot start: {}", cause)
      .help(
          "it needs bubblewrap, and root's right to mount or unprivileged user namespaces. With `--backend "
          "host` the workflow runs without a sandbox, so read it first");
}

}  // namespace

agent::JobSpec spec_for(const Offer& offer, agent::JobSpec spec) {
  spec.is_scheduled = offer.backend == Backend::slurm;
  // Flags speak of this machine, and win there.
  if (spec.is_scheduled || spec.cpus == 0) spec.cpus = offer.cpus;
  if (spec.is_scheduled || spec.memory_bytes == 0) spec.memory_bytes = offer.memory_bytes;
  spec.scratch_folder = offer.slurm.scratch;
  if (spec.isolation == agent::Isolation::container) return spec;
  spec.container.image = offer.image;
  const bool bare = offer.backend == Backend::host || !offer.slurm.sandboxed;
  spec.isolation = !offer.image.empty() ? agent::Isolation::image
                   : bare               ? agent::Isolation::none
                                        : agent::Isolation::sandbox;
  return spec;
}

Result<> Session::open(const Offer& offer, const std::string& agent_program, const agent::JobSpec& spec,
                       const Booking& booking, const Listener& listener, const std::stop_token& stop) {
  const auto command = offer.backend == Backend::slurm
                           ? TRY(slurm_.emplace().command(offer, booking, agent_program))
                           : Command{{agent_program, "outer"}};
  Pipe input = TRY(make_pipe());
  Pipe output = TRY(make_pipe());
  Pipe errors = TRY(make_pipe());
  // In a session of its own, so that Ctrl-C reaches the job only through the engine.
  process_ = TRY(
      spawn(command, {input.read.get(), output.write.get(), errors.write.get()}, wheelmill::Session::own));
  errors_ = std::move(errors.read);
  for (auto* end : {&input.read, &output.write, &errors.write}) end->close();

  best_effort(agent::write_message(input.write.get(), agent::protocol_name));
  best_effort(agent::write_message(input.write.get(), codec::encode(spec)));
  std::optional<agent::JobPlace> place;
  {
    const std::stop_callback on_stop(stop, [&] { input.write.close(); });
    place = await_place(output.read, listener);
  }
  if (place && input.write) {
    place_ = *std::move(place);
    client_ = std::make_unique<agent::Client>(std::move(output.read), std::move(input.write));
    return {};
  }
  input.write.close();
  const bool is_sandbox =
      spec.isolation == agent::Isolation::sandbox && spec.services.empty() && !machine_.empty();
  return start_failure(is_sandbox, close());
}

// Returns when the agent speaks. Slurm is asked ever more rarely.
void Session::watch_queue(const Fd& output, const Listener& listener) const {
  std::string told;
  pollfd watched{output.get(), POLLIN};
  for (int pause_ms = 2000; slurm_ && poll(&watched, 1, pause_ms) <= 0;
       pause_ms = std::min(pause_ms * 4, 600'000)) {
    const auto queued = slurm_->queued_as();
    if (!queued.empty() && std::exchange(told, queued) != queued)
      listener({agent::Progress::Kind::waiting, queued});
  }
}

std::optional<agent::JobPlace> Session::await_place(const Fd& output, const Listener& listener) {
  watch_queue(output, listener);
  while (auto greeting = codec::decode<agent::Greeting>(agent::read_message(output.get()).value_or(""))) {
    const auto* progress = std::get_if<agent::Progress>(&*greeting);
    if (progress == nullptr) return std::get<agent::JobPlace>(*std::move(greeting));
    if (progress->kind == agent::Progress::Kind::admitted) machine_ = progress->text;
    listener(*progress);
  }
  return std::nullopt;
}

std::string Session::close() {
  if (!errors_) return {};
  client_.reset();
  complaint_ = read_all(errors_.get()).value_or("");
  errors_.close();
  best_effort(wait_for(process_));
  return slurm_ ? without_slurm_reports(complaint_) : complaint_;
}

std::optional<Loss> Session::loss() const {
  return slurm_ && process_ != 0 ? slurm_->loss(machine_, complaint_) : std::nullopt;
}

}  // namespace wheelmill::backend
