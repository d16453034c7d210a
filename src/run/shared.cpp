#include "run/shared.hpp"

#include <algorithm>

namespace wheelmill::run {
namespace {

json::Value masked(const Masker& masker, const json::Value& value) {
  if (value.is(json::Kind::array)) {
    json::Array items;
    for (const auto& item : value.array()) items.push_back(masked(masker, item));
    return items;
  }
  if (value.is(json::Kind::object)) {
    json::Object members;
    for (const auto& [name, member] : value.object()) members.set(name, masked(masker, member));
    return members;
  }
  const auto text = json::to_text(value);
  return masker.finds_secret(text) ? masker.mask(text) : value;
}

}  // namespace

void Events::emit(const store::Event& event) {
  const std::lock_guard lock(mutex_);
  sink_(event);
}

store::JobNumber Events::queue(store::JobQueued cell) {
  const std::lock_guard lock(mutex_);
  cell.job = queued_++;
  numbers_.emplace(cell.key, cell.job);
  sink_(cell);
  return cell.job;
}

std::vector<store::JobNumber> Events::cells_under(const Strings& key_prefixes) {
  const std::lock_guard lock(mutex_);
  std::set<store::JobNumber> found;
  for (const auto& prefix : key_prefixes) {
    for (auto at = numbers_.lower_bound(prefix); at != numbers_.end() && at->first.starts_with(prefix); ++at)
      found.insert(at->second);
  }
  return {found.begin(), found.end()};
}

void Events::note(const std::string& text) {
  const std::lock_guard lock(mutex_);
  if (noted_.insert(text).second) sink_(store::Note{text});
}

store::JobNumber Shared::queue(const Invocation& invocation, const workflow::Job& job,
                               const plan::Cell& cell) {
  return events.queue({0, invocation.id_prefix + job.id, masker.mask(invocation.name_prefix + cell.name),
                       masked(masker, cell.matrix), key_of(invocation, job, cell), needs_of(invocation, job),
                       masked(masker, invocation.matrix)});
}

std::vector<store::JobNumber> Shared::needs_of(const Invocation& invocation, const workflow::Job& job) {
  if (job.needs.empty()) return invocation.needs;
  Strings prefixes;
  for (const auto& need : job.needs) prefixes.push_back(invocation.key_prefix + need.text + "[");
  return events.cells_under(prefixes);
}

std::string key_of(const Invocation& invocation, const workflow::Job& job, const plan::Cell& cell) {
  return fmt::format("{}{}[{}]", invocation.key_prefix, job.id, cell.index);
}

Result<std::unique_ptr<Membership>> join_concurrency_group(Shared& shared,
                                                           const workflow::Template& concurrency,
                                                           const expr::Scope& scope, Strings& held,
                                                           const std::stop_source& cancel) {
  const auto wanted = TRY(evaluate_concurrency(concurrency, scope));
  if (wanted.group.empty() || cancel.stop_requested()) return nullptr;
  if (std::ranges::count(held, wanted.group) > 0) {
    return workflow::error_at(
        concurrency, fail("the concurrency group \"{}\" would wait for itself", wanted.group)
                         .help("an enclosing or calling workflow or job is already in the same group"));
  }
  held.push_back(wanted.group);
  auto membership = TRY(Membership::join(shared.options.groups_directory, wanted, cancel));
  if (!membership->is_first()) {
    const auto text = fmt::format("Waiting for the concurrency group \"{}\"", wanted.group);
    shared.events.emit(store::Note{shared.masker.mask(text), true});
  }
  if (!membership->wait_for_turn(cancel.get_token())) cancel.request_stop();
  return membership;
}

std::string cache_mode_of(const Invocation& invocation, const workflow::Job& job) {
  if (job.cache_mode) return job.cache_mode.text;
  return invocation.workflow.cache_mode ? invocation.workflow.cache_mode.text : invocation.cache_mode;
}

std::string error_as_text(const Error& error) {
  auto text = error.message;
  if (!error.file.empty())
    text = fmt::format("{}:{}:{}: {}", error.file, error.span.line, error.span.column, text);
  return error.help.empty() ? text : fmt::format("{}\nhelp: {}", text, error.help);
}

}  // namespace wheelmill::run
