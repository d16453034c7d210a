#include "backend/session.hpp"

#include "base/codec.hpp"
#include "base/process.hpp"

namespace wheelmill::backend {
namespace {

// The agent's complaint is a rendered Error, or bubblewrap's own words.
Failure start_failure(Backend backend, std::string_view complaint) {
  if (complaint.starts_with("error: ")) complaint.remove_prefix(7);
  const size_t help = complaint.find("\nhelp: ");
  const auto cause = complaint.empty() ? "the agent ended without a word" : trim(complaint.substr(0, help));
  if (help != std::string_view::npos) return fail("{}", cause).help("{}", trim(complaint.substr(help + 7)));
  if (backend == Backend::host) return fail("the job cannot start: {}", cause);
  return fail("the sandbox cannot start: {}", cause)
      .help(
          "it needs bubblewrap, and root's right to mount or unprivileged user namespaces. With `--backend "
          "host` "
          "the workflow runs without a sandbox, so read it first");
}

}  // namespace

Result<std::unique_ptr<Session>> Session::open(Backend backend, const std::string& agent_program,
                                               agent::JobSpec spec) {
  spec.isolation = backend == Backend::sandbox ? agent::Isolation::sandbox : agent::Isolation::none;
  Pipe input = TRY(make_pipe());
  Pipe output = TRY(make_pipe());
  Pipe errors = TRY(make_pipe());
  // In a session of its own, so that Ctrl-C reaches the job only through the engine.
  const int process =
      TRY(spawn({{agent_program, "outer"}}, {input.read.get(), output.write.get(), errors.write.get()},
                wheelmill::Session::own));
  input.read.close();
  output.write.close();
  errors.write.close();
  auto session = std::make_unique<Session>(backend, process, std::move(errors.read));

  best_effort(agent::write_message(input.write.get(), agent::protocol_name));
  best_effort(agent::write_message(input.write.get(), codec::encode(spec)));
  auto place = codec::decode<agent::JobPlace>(agent::read_message(output.read.get()).value_or(""));
  if (!place) {
    input.write.close();
    return start_failure(backend, session->close());
  }
  session->place_ = *std::move(place);
  session->client_ = std::make_unique<agent::Client>(std::move(output.read), std::move(input.write));
  return session;
}

std::string Session::close() {
  if (!errors_) return {};
  client_.reset();
  auto complaint = read_all(errors_.get()).value_or("");
  errors_.close();
  best_effort(wait_for(process_));
  return complaint;
}

}  // namespace wheelmill::backend
