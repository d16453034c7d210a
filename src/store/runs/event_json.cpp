#include "store/runs/event_json.hpp"

#include <algorithm>
#include <array>

#include "json/json.hpp"

namespace wheelmill::store {
namespace {

using json::Value;

using Member =
    std::variant<std::string*, bool*, int*, uint64_t*, double*, Value*, StringMap*, Conclusion*,
                 compile::Outcome*, compile::Record*, std::vector<StoredFile>*, std::vector<WheelFinding>*,
                 std::vector<FailedTest>*, std::vector<JobNumber>*, std::vector<WorkerTask>*>;

// The names under which an event is stored. Never change one: old histories must stay readable.
struct Form {
  std::string_view kind;
  std::vector<std::pair<const char*, Member>> members;
};

Form form_of(RunStarted& x) {
  return {"run-started",
          {{"id", &x.id},
           {"title", &x.title},
           {"event", &x.event},
           {"ref", &x.ref},
           {"commit", &x.commit},
           {"uncommitted_changes", &x.uncommitted_changes},
           {"folder", &x.directory},
           {"workflow", &x.workflow},
           {"resumes", &x.resumes}}};
}

Form form_of(JobQueued& x) {
  return {"job-queued",
          {{"job", &x.job},
           {"id", &x.id},
           {"name", &x.name},
           {"matrix", &x.matrix},
           {"key", &x.key},
           {"needs", &x.needs},
           {"callers_matrix", &x.callers_matrix}}};
}

Form form_of(JobStarted& x) { return {"job-started", {{"job", &x.job}}}; }

Form form_of(StepStarted& x) { return {"step-started", {{"job", &x.job}, {"name", &x.name}}}; }

Form form_of(Annotation& x) {
  return {"annotation",
          {{"job", &x.job},
           {"level", &x.level},
           {"message", &x.message},
           {"title", &x.title},
           {"file", &x.file},
           {"line", &x.line},
           {"column", &x.column},
           {"from_step", &x.from_step},
           {"repeats_log", &x.repeats_log}}};
}

Form form_of(SourceCompiled& x) { return {"source-compiled", {{"job", &x.job}, {"record", &x.record}}}; }

Form form_of(ArtifactStored& x) {
  return {"artifact-stored",
          {{"job", &x.job},
           {"name", &x.name},
           {"folder", &x.directory},
           {"files", &x.files},
           {"legacy", &x.legacy},
           {"single_file", &x.single_file}}};
}

Form form_of(Published& x) {
  return {
      "published",
      {{"job", &x.job}, {"release", &x.release}, {"name", &x.name}, {"path", &x.path}, {"size", &x.size}}};
}

Form form_of(StepReplaced& x) {
  return {"step-replaced",
          {{"workflow", &x.workflow},
           {"job_id", &x.job_id},
           {"index", &x.index},
           {"step", &x.step},
           {"skipped", &x.skipped},
           {"reason", &x.reason}}};
}

Form form_of(WheelAudited& x) {
  return {"wheel-audited", {{"job", &x.job}, {"name", &x.name}, {"findings", &x.findings}}};
}

Form form_of(TestsReported& x) {
  return {"tests-reported",
          {{"job", &x.job},
           {"name", &x.name},
           {"passed", &x.passed},
           {"failed", &x.failed},
           {"skipped", &x.skipped},
           {"seconds", &x.seconds},
           {"failures", &x.failures}}};
}

Form form_of(FailedTest& x) {
  return {"", {{"name", &x.name}, {"message", &x.message}, {"file", &x.file}, {"line", &x.line}}};
}

Form form_of(StepFinished& x) {
  return {"step-finished",
          {{"job", &x.job}, {"name", &x.name}, {"conclusion", &x.conclusion}, {"seconds", &x.seconds}}};
}

Form form_of(JobFinished& x) {
  return {"job-finished",
          {{"job", &x.job},
           {"conclusion", &x.conclusion},
           {"seconds", &x.seconds},
           {"reason", &x.reason},
           {"no_machine", &x.no_machine},
           {"outputs", &x.outputs},
           {"kept_from", &x.kept_from},
           {"left_folder", &x.left_directory},
           {"runner", &x.runner},
           {"machine", &x.machine},
           {"is_remote", &x.is_remote}}};
}

Form form_of(WorkerUsed& x) {
  return {"worker-used",
          {{"name", &x.name},
           {"runner", &x.runner},
           {"cpus", &x.cpus},
           {"waited_seconds", &x.waited_seconds},
           {"seconds", &x.seconds},
           {"age_seconds", &x.age_seconds},
           {"ending", &x.ending},
           {"tasks", &x.tasks}}};
}

Form form_of(WorkerTask& x) {
  return {"", {{"title", &x.title}, {"start", &x.start}, {"seconds", &x.seconds}, {"finished", &x.finished}}};
}

Form form_of(Note& x) { return {"note", {{"text", &x.text}, {"passing", &x.passing}}}; }

Form form_of(RunFinished& x) {
  return {"run-finished", {{"conclusion", &x.conclusion}, {"seconds", &x.seconds}}};
}

Form form_of(compile::Record& x) {
  return {"",
          {{"outcome", &x.outcome},
           {"source", &x.source},
           {"reason", &x.reason},
           {"milliseconds", &x.milliseconds},
           {"compile_milliseconds", &x.compile_milliseconds},
           {"reads_python", &x.reads_python},
           {"peak_bytes", &x.peak_bytes},
           {"object_bytes", &x.object_bytes},
           {"is_remote_hit", &x.is_remote_hit}}};
}

Form form_of(StoredFile& x) { return {"", {{"path", &x.path}, {"size", &x.size}}}; }

Form form_of(WheelFinding& x) {
  return {"", {{"rule", &x.rule}, {"severity", &x.severity}, {"message", &x.message}}};
}

constexpr std::array<std::string_view, 4> words_for(Conclusion /*any*/) {
  return {"success", "failure", "cancelled", "skipped"};
}
constexpr std::array<std::string_view, 4> words_for(compile::Outcome /*any*/) {
  return {"compiled", "reused", "uncached", "failed"};
}

template <class T>
concept HasForm = requires(T& x) { form_of(x); };

template <class T>
Value to_value(T& x) {
  if constexpr (HasForm<T>) {
    json::Object object;
    for (const auto& [name, member] : form_of(x).members) {
      object.set(name, std::visit([](auto* typed) { return to_value(*typed); }, member));
    }
    return object;
  } else if constexpr (std::is_enum_v<T>) {
    return words_for(x).at(static_cast<size_t>(x));
  } else if constexpr (std::is_same_v<T, StringMap>) {
    return json::object_of(x);
  } else if constexpr (std::is_convertible_v<T, Value>) {
    return x;
  } else {
    json::Array items;
    for (auto& item : x) items.push_back(to_value(item));
    return items;
  }
}

template <class T>
void from_value(const Value& value, T& x) {
  if (value.is(json::Kind::null)) return;
  if constexpr (HasForm<T>) {
    for (const auto& [name, member] : form_of(x).members) {
      std::visit([&given = value[name]](auto* typed) { from_value(given, *typed); }, member);
    }
  } else if constexpr (std::is_enum_v<T>) {
    const auto words = words_for(x);
    const auto* found = std::ranges::find(words, value.string());
    if (found != words.end()) x = static_cast<T>(found - words.begin());
  } else if constexpr (std::is_same_v<T, StringMap>) {
    for (const auto& [key, text] : value.object()) x[key] = text.string();
  } else if constexpr (std::is_same_v<T, Value>) {
    x = value;
  } else if constexpr (std::is_same_v<T, std::string>) {
    x = value.string();
  } else if constexpr (std::is_same_v<T, bool>) {
    x = value.boolean();
  } else if constexpr (std::is_arithmetic_v<T>) {
    constexpr double largest = std::is_same_v<T, int> ? 2e9 : 1e18;
    x = static_cast<T>(std::clamp(value.number(), 0.0, largest));
  } else {
    for (const auto& item : value.array()) from_value(item, x.emplace_back());
  }
}

template <size_t Index = 0>
std::optional<Event> read_kind(std::string_view kind, const Value& value) {
  if constexpr (Index == std::variant_size_v<Event>) {
    return std::nullopt;
  } else {
    if constexpr (std::variant_alternative_t<Index, Event> event; HasForm<decltype(event)>) {
      if (form_of(event).kind == kind) {
        from_value(value, event);
        return event;
      }
    }
    return read_kind<Index + 1>(kind, value);
  }
}

}  // namespace

std::optional<StoredEvent> to_stored(const Event& event) {
  const auto store = []<class Typed>(const Typed& typed) -> std::optional<StoredEvent> {
    if constexpr (HasForm<Typed>) {
      auto copy = typed;
      return StoredEvent{std::string(form_of(copy).kind), json::to_json(to_value(copy))};
    } else {
      return std::nullopt;
    }
  };
  return std::visit(store, event);
}

std::optional<Event> from_stored(const StoredEvent& stored) {
  const auto value = json::from_json(stored.json);
  return value && value->is(json::Kind::object) ? read_kind(stored.kind, *value) : std::nullopt;
}

}  // namespace wheelmill::store
