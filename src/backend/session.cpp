#include "backend/session.hpp"

#include <csignal>

#include "backend/slurm.hpp"
#include "backend/ssh.hpp"
#include "backend/used_machines.hpp"
#include "base/codec.hpp"
#include "base/sleep.hpp"
#include "base/slow_wait.hpp"

namespace wheelmill::backend {
namespace {

// Builds an error from the agent's error output, which is a rendered Error or a message from bubblewrap,
// podman or srun.
Failure start_failure(const agent::JobSpec& spec, bool was_admitted, std::string_view error_output) {
  const bool is_sandbox =
      spec.isolation == agent::Isolation::sandbox && spec.services.empty() && was_admitted;
  const auto kind = is_sandbox && !spec.under_wine ? Error::Kind::no_sandbox : Error::Kind::other;
  if (error_output.starts_with("error: ")) error_output.remove_prefix(7);
  const size_t help = error_output.find("\nhelp: ");
  const auto cause =
      error_output.empty() ? "the agent exited without an error message" : trim(error_output.substr(0, help));
  if (help != std::string_view::npos)
    return fail("{}", cause).help("{}", trim(error_output.substr(help + 7))).as(kind);
  if (spec.purpose != agent::Purpose::job) return fail("{}", cause);
  if (!is_sandbox) return fail("the job cannot start: {}", cause);
  return fail("the sandbox cannot start: {}", cause)
      .help(
          "the sandbox needs root with permission to mount, or unprivileged user namespaces. In Docker, that "
          "takes "
          "`--privileged`; on Ubuntu 24.04, `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`")
      .as(kind);
}

void send_heartbeats(agent::Client& client, int connection_timeout_seconds, const std::stop_token& stop) {
  while (sleep_unless_stopped(connection_timeout_seconds / 4.0, stop)) client.open(agent::Heartbeat{});
}

// Forwards the agent's progress reports. If the agent is silent for a while, reports what the job is waiting
// for.
class StartWatch {
 public:
  StartWatch(const Listener& listener, std::string first_wait, const agent::JobSpec& spec)
      : listener_(listener),
        last_wait_(!spec.services.empty() || spec.is_in_container() ? "its containers to start"
                   : spec.under_wine                                ? "wine to start"
                   : spec.isolation == agent::Isolation::sandbox    ? "its sandbox to start"
                                                                    : "its agent to start") {
    expect(std::move(first_wait));
  }

  void on_progress(const agent::Progress& progress) {
    timer_ = {};
    listener_(progress);
    // A `waiting` report already says what the job is waiting for, so no timer is needed.
    if (progress.kind != agent::Progress::Kind::waiting && reported_wait_ != last_wait_) expect(last_wait_);
  }

 private:
  void expect(std::string what) {
    timer_ = tell_if_slow([this, what = std::move(what)] {
      reported_wait_ = what;
      listener_({agent::Progress::Kind::waiting, what});
    });
  }

  const Listener& listener_;
  std::string last_wait_;
  std::string reported_wait_;
  std::jthread timer_;
};

}  // namespace

agent::JobSpec spec_for(const Offer& offer, agent::JobSpec spec) {
  spec.is_scheduled = offer.backend == Backend::slurm;
  // --cpus and --memory override only local runners.
  if (offer.is_remote() || spec.compile_options.cpus == 0) spec.compile_options.cpus = offer.cpus;
  if (offer.is_remote() || spec.compile_options.memory_bytes == 0)
    spec.compile_options.memory_bytes = offer.memory_bytes;
  spec.scratch_directory = offer.slurm.scratch;
  spec.under_wine = offer.backend == Backend::wine;
  if (spec.isolation == agent::Isolation::container) return spec;
  spec.container.image = offer.image;
  const bool bare = offer.backend == Backend::host || !offer.sandboxed;
  spec.isolation = !offer.image.empty() ? agent::Isolation::image
                   : bare               ? agent::Isolation::none
                                        : agent::Isolation::sandbox;
  return spec;
}

Session::Session(const Offer& offer, const Booking& booking)
    : offer_(offer),
      transport_(offer.backend == Backend::slurm ? slurm_transport(offer, booking)
                 : offer.backend == Backend::ssh ? ssh_transport(offer.ssh)
                                                 : std::make_unique<Transport>()) {}

Result<> Session::open(const std::string& agent_program, agent::JobSpec spec, const Listener& listener,
                       const std::stop_token& stop) {
  StartWatch watch(listener, transport_->first_wait(), spec);
  const auto command = TRY(transport_->command(agent_program));
  Pipe input = TRY(make_pipe());
  Pipe output = TRY(make_pipe());
  Pipe errors = TRY(make_pipe());
  // Start the agent in its own process session, so that Ctrl-C reaches the job only through the engine.
  process_ = TRY(
      spawn(command, {input.read.get(), output.write.get(), errors.write.get()}, wheelmill::Session::own));
  has_process_ = true;
  errors_ = std::move(errors.read);
  for (auto* end : {&input.read, &output.write, &errors.write}) end->close();

  const auto own_cache = spec.cache_directory;
  auto place = greet(input.write, output.read, spec, std::bind_front(&StartWatch::on_progress, &watch), stop);
  if (!machine().empty()) remember_machine(own_cache, offer_, machine());
  if (!place || !input.write) {
    input.write.close();
    output.read.close();
    const auto error_output = close();
    if (!place && place.error().kind != Error::Kind::unexplained) return std::unexpected(place.error());
    return start_failure(spec, !machine().empty(), error_output);
  }
  place_ = *std::move(place);
  client_ = std::make_unique<agent::Client>(std::move(output.read), std::move(input.write));
  if (const int timeout = spec.connection_timeout_seconds; timeout > 0)
    heartbeat_ = std::jthread(
        [this, timeout](const std::stop_token& ended) { send_heartbeats(*client_, timeout, ended); });
  return {};
}

// Performs the handshake. After an `unexplained` error, the cause is in the command's error output.
Result<agent::JobPlace> Session::greet(Fd& input, const Fd& output, agent::JobSpec& spec,
                                       const Listener& listener, const std::stop_token& stop) {
  if (transport_->prepares_on_machine()) {
    const std::stop_callback on_stop(stop, [&] { input.close(); });
    transport_->watch_queue(output.get(), listener);
  }
  {
    // It is safe to kill the command here, because the job has no files to clean up yet.
    const std::stop_callback on_stop(stop, [&] {
      if (input) abandon();
    });
    if (!input) return std::unexpected(Error{.kind = Error::Kind::unexplained});
    TRY(transport_->prepare(input.get(), output.get(), spec));
  }
  best_effort(agent::write_message(input.get(), agent::protocol_name));
  best_effort(agent::write_message(input.get(), codec::encode(spec)));
  const std::stop_callback on_stop(stop, [&] { input.close(); });
  if (!transport_->prepares_on_machine()) transport_->watch_queue(output.get(), listener);
  while (auto greeting = codec::decode<agent::Greeting>(agent::read_message(output.get()).value_or(""))) {
    const auto* progress = std::get_if<agent::Progress>(&*greeting);
    if (progress == nullptr) return std::get<agent::JobPlace>(*std::move(greeting));
    if (progress->kind == agent::Progress::Kind::admitted) {
      command_exit_.machine = progress->text;
      command_exit_.is_root = progress->is_root;
    }
    listener(*progress);
  }
  return std::unexpected(Error{.kind = Error::Kind::unexplained});
}

// The whole process group gets the signal, so that srun cancels its job. SIGCONT reaches one that is
// suspended.
void Session::abandon() {
  const std::lock_guard lock(process_mutex_);
  if (!has_process_) return;
  for (const int signal : {SIGTERM, SIGCONT}) kill(-process_, signal);
}

std::string Session::close() {
  if (!errors_) return {};
  heartbeat_ = {};
  client_.reset();
  command_exit_.error_output = read_all(errors_.get()).value_or("");
  errors_.close();
  {
    const std::lock_guard lock(process_mutex_);
    has_process_ = false;
  }
  command_exit_.status = wait_for(process_).value_or(1);
  return transport_->error_output(command_exit_);
}

}  // namespace wheelmill::backend
