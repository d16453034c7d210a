#include "run/log/job_log.hpp"

#include "base/files.hpp"
#include "base/slow_wait.hpp"

namespace wheelmill::run {

void JobLog::add_secret(std::string_view secret) {
  const std::lock_guard lock(mutex_);
  masker_.add(secret);
}

void JobLog::expect_code_pages() {
  const std::lock_guard lock(mutex_);
  masker_.expect_code_pages();
}

std::string JobLog::mask(std::string_view text) const {
  const std::lock_guard lock(mutex_);
  return masker_.mask(text);
}

std::string JobLog::mask_pieces(std::string_view text) const {
  const std::lock_guard lock(mutex_);
  return masker_.mask_pieces(text);
}

bool JobLog::finds_secret(std::string_view text) const {
  const std::lock_guard lock(mutex_);
  return masker_.finds_secret(text);
}

size_t JobLog::longest_secret() const {
  const std::lock_guard lock(mutex_);
  return masker_.longest();
}

void JobLog::lines(std::string_view text) {
  if (!text.empty()) events_.emit(store::Log{job_, mask(text)});
}

void JobLog::annotate(store::Annotation annotation) {
  annotation.job = job_;
  for (auto* text : {&annotation.message, &annotation.title, &annotation.file}) *text = mask(*text);
  events_.emit(annotation);
}

void JobLog::error(const Error& error) {
  annotate({.level = "error",
            .message = mask_pieces(error_as_text({error.message, error.help})),
            .file = error.file,
            .line = error.span.line,
            .column = error.span.column});
}

void JobLog::summary(std::string_view markdown) { events_.emit(store::StepSummary{job_, mask(markdown)}); }

void JobLog::compiled(compile::Record record) {
  for (auto* text : {&record.source, &record.reason}) *text = mask(*text);
  events_.emit(store::SourceCompiled{job_, std::move(record)});
}

void JobLog::artifact(const store::Artifact& artifact) {
  store::ArtifactStored stored{
      job_,           mask(artifact.name), mask(artifact.directory),
      artifact.files, artifact.legacy,     artifact.form == store::ArtifactForm::file};
  for (auto& file : stored.files) file.path = mask(file.path);
  if (const std::lock_guard lock(mutex_); !artifact.legacy && !artifact.files.empty())
    own_artifacts_.insert(artifact.name);
  events_.emit(stored);
  for (const auto& file : artifact.files)
    audit(join_path(artifact.directory, file.path), file_name(file.path));
}

void JobLog::published(const store::Published& file) {
  events_.emit(store::Published{job_, mask(file.release), mask(file.name), mask(file.path), file.size});
  audit(file.path, file.name);
}

void JobLog::tests(store::TestsReported tests) {
  tests.job = job_;
  tests.name = mask(tests.name);
  for (auto& test : tests.failures) {
    for (auto* text : {&test.name, &test.message, &test.file}) *text = mask_pieces(*text);
  }
  events_.emit(tests);
}

Strings JobLog::own_artifacts() const {
  const std::lock_guard lock(mutex_);
  return {own_artifacts_.begin(), own_artifacts_.end()};
}

void JobLog::audit(const std::string& path, const std::string& name) {
  const auto wait = name.ends_with(".whl") ? waiting_for("the audit of " + name) : std::jthread();
  auto wheel = audits_.audit(path, name, abort_);
  if (!wheel) return;
  wheel->job = job_;
  wheel->name = mask(wheel->name);
  for (auto& finding : wheel->findings) finding.message = mask(finding.message);
  events_.emit(*wheel);
}

void JobLog::waits_for(std::string_view what) {
  events_.emit(store::Note{mask(fmt::format("{} waits for {}", name_, what)), true, job_});
}

std::jthread JobLog::waiting_for(std::string what) {
  return tell_if_slow([this, what = std::move(what)] { waits_for(what); });
}

void JobLog::step_started(std::string_view name) { events_.emit(store::StepStarted{job_, mask(name)}); }

void JobLog::step_finished(std::string_view name, store::Conclusion conclusion, double seconds) {
  events_.emit(store::StepFinished{job_, mask(name), conclusion, seconds});
}

}  // namespace wheelmill::run
