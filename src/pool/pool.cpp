#include "pool/pool.hpp"

#include <algorithm>

#include "backend/slurm.hpp"
#include "compile/heartbeat.hpp"
#include "pool/task_life.hpp"

namespace wheelmill::pool {
namespace {

using Phase = WorkerState::Phase;

constexpr double tick_seconds = 0.2;

}  // namespace

Pool::Pool(PoolSettings settings, store::EventSink sink)
    : settings_(std::move(settings)), sink_(std::move(sink)) {
  for (auto runner : settings_.runners) {
    if (runner.offer.backend == backend::Backend::slurm)
      runner.offer = backend::sized_for_worker(runner.offer);
    supplies_.emplace_back(std::move(runner));
  }
  ticker_ = compile::repeat_every(tick_seconds, [this] { tick(); });
}

void Pool::serve(compile::MessageStream& launcher, const std::stop_token& stop) {
  serve_task(state_, launcher, stop);
}

void Pool::tick() {
  std::vector<std::shared_ptr<WorkerState>> unwanted;
  std::unique_lock lock(state_.mutex);
  const double now = state_.now();
  std::erase_if(state_.workers, [](const auto& item) { return item.second->phase == Phase::gone; });
  std::erase_if(worker_threads_, [&](const auto& item) { return !state_.workers.contains(item.first); });
  for (const auto& [id, worker] : state_.workers) {
    if (worker->phase == Phase::starting && state_.queue.size() > 0) worker->idle_since = now;
    if (worker->tasks > 0) continue;
    if (now - worker->idle_since >= worker->supply->runner().offer.idle_seconds &&
        (worker->phase != Phase::starting || state_.queue.size() == 0))
      state_.retire(*worker);
    if (worker->phase == Phase::leaving) unwanted.push_back(worker);
  }
  // A task that is queued only for a moment, on its way to a free CPU, needs no worker.
  const size_t queued = std::min(state_.queue.size(), std::exchange(last_queued_, state_.queue.size()));
  for (auto& supply : supplies_) {
    size_t starting = 0;
    size_t alive = 0;
    for (const auto& [id, worker] : state_.workers) {
      if (worker->supply != &supply) continue;
      ++alive;
      if (worker->phase == Phase::starting) ++starting;
    }
    if (supply.wants_worker(queued, starting, alive, now)) request_worker(supply);
  }
  const auto current = load();
  lock.unlock();
  for (const auto& worker : unwanted) worker->release.request_stop();
  if (std::exchange(last_load_, current) != current) emit(current);
}

store::WorkerLoad Pool::load() const {
  store::WorkerLoad load{.queued = state_.queue.size(),
                         .running_locally = state_.running_locally,
                         .done = state_.usage.worker_phases + state_.usage.local_phases};
  for (const auto& [id, worker] : state_.workers) {
    load.running_on_workers += worker->tasks;
    if (worker->phase == Phase::ready) {
      ++load.workers;
      load.cpus += worker->lane.used.cpus;
    } else if (worker->phase == Phase::starting) {
      ++load.starting;
      if (load.wait.empty()) load.wait = worker->wait;
    }
  }
  return load;
}

void Pool::request_worker(Supply& supply) {
  const auto worker = std::make_shared<WorkerState>();
  worker->id = ++last_worker_;
  worker->supply = &supply;
  worker->link = std::make_unique<WorkerLink>(supply.runner().offer, supply.unfit_machines());
  worker->lane.requested = worker->idle_since = state_.now();
  worker->lane.used.runner = supply.runner().name;
  state_.workers[worker->id] = worker;
  worker_threads_[worker->id] = std::jthread([this, worker] { run_worker(*worker); });
}

void Pool::run_worker(WorkerState& worker) {
  const auto on_progress = [&](const agent::Progress& progress) {
    if (progress.kind != agent::Progress::Kind::waiting) return;
    std::unique_lock lock(state_.mutex);
    worker.wait = progress.text;
    const bool is_first = state_.usage.workers == 0 && state_.workers.begin()->first == worker.id;
    lock.unlock();
    if (is_first)
      emit(store::Note{
          fmt::format("a worker waits for {}; until then, the job's machine compiles alone", progress.text),
          true});
  };
  auto& link = *worker.link;
  const auto opened =
      link.open(settings_.agent_program, settings_.cache_directory, on_progress, worker.release.get_token());
  if (opened) work_until_released(worker);
  const bool was_lost = !worker.release.stop_requested();
  link.close();
  report_ending(worker, opened, was_lost);
  const std::lock_guard lock(state_.mutex);
  worker.phase = Phase::gone;
}

void Pool::work_until_released(WorkerState& worker) {
  auto& link = *worker.link;
  if (settings_.runs_sandboxed_jobs) {
    for (const auto& text : link.place().notes) note(fmt::format("worker {}: {}", link.machine(), text));
  }
  const auto& limits = link.place().compile_limits;
  std::unique_lock lock(state_.mutex);
  auto& used = worker.lane.used;
  used.name = link.machine();
  used.cpus = limits.cpus;
  used.waited_seconds = state_.now() - worker.lane.requested;
  if (worker.phase == Phase::starting) {
    worker.phase = Phase::ready;
    worker.idle_since = state_.now();
    ++state_.usage.workers;
    state_.queue.add_worker(worker.id, limits.cpus, limits.memory_bytes);
    state_.dispatch();
  }
  lock.unlock();

  link.watch(worker.release.get_token());

  lock.lock();
  state_.queue.remove_worker(worker.id);
  if (worker.phase == Phase::ready) worker.phase = Phase::lost;
  lock.unlock();
  worker.lost.request_stop();
  lock.lock();
  state_.task_ended.wait(lock, [&] { return worker.tasks == 0; });
}

void Pool::report_ending(WorkerState& worker, const Result<>& opened, bool was_lost) {
  const auto& runner = worker.supply->runner().name;
  const double end = state_.now();
  const auto loss = opened && was_lost ? worker.link->why_lost() : "";
  std::unique_lock lock(state_.mutex);
  if (was_lost) worker.supply->note_failure(end);
  auto used = std::move(worker.lane.used);
  worker.lane.used.name = used.name;
  used.ending = worker.why_unfit.empty() ? loss : worker.why_unfit;
  const bool is_unfit = !worker.why_unfit.empty();
  lock.unlock();

  if (!opened) {
    const auto& error = opened.error();
    if (was_lost)
      note(fmt::format("a worker of {} is left out: {}{}", runner, replace_all(error.message, "\n", "; "),
                       error.help.empty() ? "" : fmt::format(" ({})", error.help)));
    return;
  }
  if (!used.ending.empty())
    note(fmt::format("worker {} {}: {}", used.name, is_unfit ? "is left out" : "was lost", used.ending));
  used.seconds = end - worker.lane.requested;
  used.age_seconds = state_.now() - worker.lane.requested;
  emit(used);
}

void Pool::give_back_workers() {
  ticker_ = {};
  for (const auto& [id, worker] : state_.workers) worker->release.request_stop();
  worker_threads_.clear();
}

void Pool::finish() {
  give_back_workers();
  emit(load());
  auto& local = state_.local_lane.used;
  local.seconds = local.age_seconds = state_.now();
  if (!local.tasks.empty()) emit(local);
  for (const auto& line : describe_usage(state_.usage)) emit(store::Note{line});
}

void Pool::emit(const store::Event& event) {
  const std::lock_guard lock(sink_mutex_);
  sink_(event);
}

void Pool::note(const std::string& text) {
  const std::lock_guard lock(sink_mutex_);
  if (!noted_.insert(text).second) return;
  sink_(store::Note{text, true});
  sink_(store::Note{text});
}

}  // namespace wheelmill::pool
