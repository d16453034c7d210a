#include "run/step/output_reader.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace wheelmill::run {
namespace {

constexpr size_t max_line_bytes = size_t{2} << 20;

constexpr std::array<std::string_view, 15> command_names{
    "set-output", "save-state", "set-env", "add-path", "add-mask", "stop-commands", "echo",          "debug",
    "notice",     "warning",    "error",   "group",    "endgroup", "add-matcher",   "remove-matcher"};

bool could_hold_command(std::string_view text) {
  return memmem(text.data(), text.size(), "::", 2) != nullptr ||
         memmem(text.data(), text.size(), "##[", 3) != nullptr;
}

Result<std::string> required_name(const WorkflowCommand& command) {
  auto name = value_or(command.properties, "name");
  if (name.empty()) return fail("::{} needs a name, as in ::{} name=NAME::VALUE", command.name, command.name);
  return name;
}

store::Annotation annotation_of(const WorkflowCommand& command) {
  const auto text = [&](const char* key) { return value_or(command.properties, key); };
  const auto number = [&](const char* key) { return static_cast<int>(parse_integer(text(key)).value_or(0)); };
  return {0, command.name, command.data, text("title"), text("file"), number("line"), number("col")};
}

}  // namespace

void OutputReader::take(std::string_view piece) {
  if (piece.empty()) return;
  // As on GitHub, a lone CR also ends a line. CRLF counts as one line ending, even across two pieces.
  if (std::exchange(after_return_, piece.ends_with('\r')) && piece.starts_with('\n')) piece.remove_prefix(1);
  std::string converted;
  if (piece.contains('\r')) piece = converted = replace_all(replace_all(piece, "\r\n", "\n"), "\r", "\n");

  const size_t whole = piece.rfind('\n') + 1;
  if (whole > 0) {
    read_lines(unfinished_.empty() ? piece.substr(0, whole) : unfinished_.append(piece.substr(0, whole)));
    unfinished_.clear();
  }
  unfinished_ += piece.substr(whole);
  if (unfinished_.size() > max_line_bytes + step_.job.log.longest_secret()) break_long_line();
}

void OutputReader::finish() {
  if (!unfinished_.empty()) take("\n");
}

// Logs a very long line in parts. The last bytes are held back, because they may be the start of a secret.
void OutputReader::break_long_line() {
  auto& log = step_.job.log;
  const auto masked = log.mask(unfinished_);
  const size_t cut = masked.size() - std::min(masked.size(), log.longest_secret());
  log.line(std::string_view(masked).substr(0, cut));
  unfinished_ = masked.substr(cut);
}

void OutputReader::read_lines(std::string_view lines) {
  auto& job = step_.job;
  size_t logged = 0;
  if (!job.matchers.empty() || could_hold_command(lines)) {
    for (size_t start = 0, end = 0; start < lines.size(); start = end + 1) {
      end = lines.find('\n', start);
      const auto line = lines.substr(start, end - start);
      if (trim(line).starts_with("::") || line.contains("##[")) {
        job.log.lines(lines.substr(logged, start - logged));
        logged = handle_command(line) ? end + 1 : start;
      }
      if (logged <= start && !job.matchers.empty()) look_for_problem(line);
    }
  }
  job.log.lines(lines.substr(logged));
}

// The line is masked first, because a pattern could capture only part of a secret, which would then escape
// masking.
void OutputReader::look_for_problem(std::string_view line) {
  auto annotation = step_.job.matchers.match(step_.job.log.mask(line));
  if (!annotation) return;
  annotation->repeats_log = true;
  annotate(*std::move(annotation));
}

void OutputReader::annotate(store::Annotation annotation) {
  const auto& place = step_.job.session.place();
  const auto workspace = place.workspace + "/";
  if (const auto file = place.from_workflow(annotation.file); file.starts_with(workspace))
    annotation.file = file.substr(workspace.size());
  annotation.from_step = true;
  step_.job.log.annotate(std::move(annotation));
}

bool OutputReader::handle_command(std::string_view line) {
  auto& job = step_.job;
  const auto command = parse_command(line);
  if (!command) return false;
  if (!job.resume_token.empty()) {
    if (equal_ignoring_case(command->name, job.resume_token)) job.resume_token.clear();
    return false;
  }
  if (std::ranges::count(command_names, command->name) == 0) return false;
  const auto hidden = execute_command(*command, line);
  if (!hidden) {
    job.log.error(hidden.error());
    step_.command_failed = true;
  }
  return hidden.value_or(true);
}

// Returns true if the line must stay out of the log.
Result<bool> OutputReader::execute_command(const WorkflowCommand& command, std::string_view line) {
  auto& job = step_.job;
  const auto& [name, properties, data] = command;
  if (name == "add-mask") {
    if (trim(data).empty()) job.log.warn("::add-mask has no value to mask");
    job.log.add_secret(data);
    if (job.echo_commands) job.log.line("::add-mask::***");
    return true;
  }
  if (name == "notice" || name == "warning" || name == "error") {
    annotate(annotation_of(command));
    return true;
  }
  if (name == "debug" || name == "group" || name == "endgroup") {
    if (name == "group" || (name == "debug" && job.debug))
      job.log.line(name == "group" ? data : "debug: " + data);
    return true;
  }
  if (name == "stop-commands") {
    if (data.empty() || std::ranges::count(command_names, to_lower(data)) > 0 || data == "pause-logging") {
      return fail("::stop-commands needs a token that is not a command's name");
    }
    if (data.size() > 6) job.log.add_secret(data);
    job.resume_token = data;
    return false;
  }

  if (job.echo_commands) job.log.line(line);
  if (name == "set-output") {
    step_.outputs.set(TRY(required_name(command)), data);
  } else if (name == "save-state") {
    step_.instance->saved[TRY(required_name(command))] = data;
  } else if (name == "echo") {
    const auto setting = to_lower(trim(data));
    if (setting != "on" && setting != "off")
      return fail("invalid value \"{}\" for ::echo: expected on or off", data);
    job.echo_commands = setting == "on";
  } else if (name == "remove-matcher" && properties.contains("owner")) {
    job.matchers.remove(properties.at("owner"));
  } else if (name == "add-matcher" || name == "remove-matcher") {
    const auto json = TRY(job.session.client().read_file(job.session.place().resolve(data)));
    TRY(name == "add-matcher" ? job.matchers.add(json) : job.matchers.remove_those_in(json));
  } else if (to_lower(value_or(step_.env, "ACTIONS_ALLOW_UNSECURE_COMMANDS")) != "true") {
    return fail("GitHub has disabled ::{}", name)
        .help("write to ${} instead", name == "set-env" ? "GITHUB_ENV" : "GITHUB_PATH");
  } else if (name == "set-env") {
    job.export_variable(TRY(required_name(command)), data);
  } else {
    job.add_path(data);
  }
  return true;
}

}  // namespace wheelmill::run
