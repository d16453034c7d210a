#include "app/preflight/examined_cell.hpp"

#include <algorithm>
#include <cctype>

#include "agent/outer/gpus.hpp"
#include "app/preflight/cell_checks.hpp"
#include "base/files.hpp"
#include "base/suggestions.hpp"
#include "json/json.hpp"
#include "run/job/job.hpp"
#include "run/step/builtin_step.hpp"

namespace wheelmill::app {
namespace {

bool has_word(const Strings& labels, std::string_view words) {
  return std::ranges::any_of(agent::words_of_name(join(labels, " ")),
                             [&](const std::string& word) { return check::is_any_of(word, words); });
}

std::string os_named_by(const Strings& labels) {
  return has_word(labels, "windows win") ? "Windows" : has_word(labels, "macos osx mac") ? "macOS" : "Linux";
}

bool names_another_arch(const Strings& labels, const std::string& arch) {
  if (has_word(labels, "s390x ppc64le riscv64")) return true;
  if (has_word(labels, "arm arm64 aarch64")) return arch != "ARM64";
  const bool is_hosted =
      std::ranges::any_of(labels, [](const auto& label) { return label.starts_with("ubuntu-"); });
  return arch != "X64" && (is_hosted || has_word(labels, "x64 x86 amd64"));
}

std::string os_on(const backend::Offer& offer, const Strings& labels) {
  if (offer.backend == backend::Backend::wine || offer.ssh.is_windows) return "Windows";
  return offer.backend == backend::Backend::ssh && os_named_by(labels) == "macOS" ? "macOS" : "Linux";
}

}  // namespace

ExaminedCell::ExaminedCell(const Preparation& prepared, PreflightCache& cache, const plan::PlacedJob& job,
                           const plan::Cell& cell)
    : prepared(prepared), cache(cache), job(job), cell(cell) {
  const auto labels = run::labels_of(cell);
  const auto& runners = prepared.options.runners;
  runner = backend::choose_runner(runners, labels);
  os = runner ? os_on(runner->offer, labels) : os_named_by(labels);
  is_foreign = !runner && (os != "Linux" || names_another_arch(labels, runners.arch));
  if (is_foreign) return;
  container = check::CellStepReader::container_of(job, cell);
  if (container.empty() && runner) container = runner->offer.image;
  steps = cache.reader.steps_of(job, cell, os);
}

bool ExaminedCell::is_local() const {
  return runner ? !runner->offer.is_remote() : !is_foreign && job.knows_labels();
}

bool ExaminedCell::builds() const { return std::ranges::any_of(steps, &check::CellStep::builds); }

const workflow::BuiltinAction* ExaminedCell::builtin_of(const check::CellStep& step) const {
  const auto* builtin =
      step.action != nullptr ? run::builtin_for(step.action->uses, prepared.options) : nullptr;
  return builtin != nullptr && builtin->runs_on(os) ? &builtin->declared() : nullptr;
}

bool ExaminedCell::uses_builtin(const check::CellStep& step, std::string_view name) const {
  const auto* builtin = builtin_of(step);
  return builtin != nullptr && equal_ignoring_case(builtin->name, name);
}

plan::Obstacle& ExaminedCell::add(std::string kind, bool is_certain, Span span, Failure failure) {
  return obstacles.emplace_back(
      plan::Obstacle{.kind = std::move(kind),
                     .effect = is_certain && job.is_certain() ? plan::Effect::stops : plan::Effect::may_stop,
                     .error = std::move(failure).in(job.file()).at(span).error(),
                     .cells = 1});
}

plan::Obstacle& ExaminedCell::add(std::string kind, bool is_certain, const check::CellStep& step,
                                  Failure failure) {
  auto& obstacle = add(std::move(kind), is_certain && step.is_certain, step.span, std::move(failure));
  obstacle.error.file = step.file;
  return obstacle;
}

std::string ExaminedCell::lines_to_skip(const check::CellStep& step, std::string_view reason) const {
  const auto& own = *step.job_step;
  const auto* script = std::get_if<workflow::RunStep>(&own.body);
  const bool is_replaced =
      script != nullptr && script->script.file && *script->script.file == run::project_settings_file;
  const bool is_needed = std::ranges::any_of(steps, [&](const check::CellStep& part) {
    return part.job_step == &own && (part.builds() || part.writes_outputs || starts_containers(part));
  });
  if (is_replaced || is_needed) return {};

  const auto has_same_name = [&](const workflow::Step* other) {
    return trim(other->name.text) == trim(own.name.text);
  };
  const bool is_named = !trim(own.name.text).empty() &&
                        std::ranges::count_if(check::flat_steps(job.job().steps), has_same_name) == 1;
  const auto& file = job.file();
  const auto workflow =
      job.plan->source.repository.empty() ? file_name(file) : file.substr(0, file.find('@'));
  // A JSON string is also a valid TOML string.
  return fmt::format(
      "[[replace]]\nworkflow = {}\njob = {}\n{}\nskip = true\nreason = {}\n", json::to_json(workflow),
      json::to_json(job.job().id),
      is_named ? "name = " + json::to_json(own.name.text) : fmt::format("index = {}", step.number),
      json::to_json(reason));
}

std::string describe(const check::CellStep& step) {
  const auto& name = step.job_step->name.text;
  return trim(name).empty() ? fmt::format("step {}", step.number) : "the step " + quote(name);
}

std::string flag_with_value(std::string_view option, std::string_view value) {
  const auto is_plain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || std::string_view("-_.=/:@+,").contains(c);
  };
  const auto* separator = value.starts_with('-') ? "=" : " ";
  if (std::ranges::all_of(value, is_plain)) return fmt::format("{}{}{}", option, separator, value);
  return fmt::format("{}{}'{}'", option, separator, replace_all(value, "'", R"('\'')"));
}

}  // namespace wheelmill::app
