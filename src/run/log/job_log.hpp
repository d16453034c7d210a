// Turns everything that a job reports into events of the run.
//
// All text passes through this one class, which masks it. That is how secrets stay out of logs, reports and
// the history.
#pragma once

#include <mutex>
#include <thread>

#include "run/job/wheel_audits.hpp"
#include "run/shared.hpp"

namespace wheelmill::run {

// Safe to use from several threads, as background steps do.
class JobLog {
 public:
  JobLog(Events& events, store::JobNumber job, std::string name, Masker masker, std::stop_token abort = {})
      : events_(events),
        job_(job),
        name_(std::move(name)),
        abort_(std::move(abort)),
        masker_(std::move(masker)) {}

  store::JobNumber job() const { return job_; }

  void add_secret(std::string_view secret);
  void expect_code_pages();
  std::string mask(std::string_view text) const;
  std::string mask_pieces(std::string_view text) const;
  bool finds_secret(std::string_view text) const;
  size_t longest_secret() const;

  // `text` must consist of complete lines, each with its newline.
  void lines(std::string_view text);
  void line(std::string_view text) { lines(std::string(text) + "\n"); }
  void annotate(store::Annotation annotation);
  void error(const Error& error);
  void warn(std::string_view message) { annotate({.level = "warning", .message = std::string(message)}); }
  void summary(std::string_view markdown);
  void compiled(compile::Record record);
  void load(const store::JobLoad& load) { events_.emit(load); }
  // `artifact` and `published` also audit any wheels among the files.
  void artifact(const store::Artifact& artifact);
  void published(const store::Published& file);
  void tests(store::TestsReported tests);
  // Returns the artifacts that this job created, without those that it merged into. A retry of the job must
  // remove them first, or its upload would fail.
  Strings own_artifacts() const;
  // Adds a note to the run's summary. A repeated text is dropped.
  void note(std::string_view text) { events_.note(mask(text)); }
  // Tells the user that the job waits for `what`.
  void waits_for(std::string_view what);
  // Calls `waits_for` after a few seconds, unless the returned thread is destroyed first.
  [[nodiscard]] std::jthread waiting_for(std::string what);
  void step_started(std::string_view name);
  void step_finished(std::string_view name, store::Conclusion conclusion, double seconds);

 private:
  void audit(const std::string& path, const std::string& name);

  Events& events_;
  store::JobNumber job_;
  std::string name_;
  std::stop_token abort_;
  WheelAudits audits_;
  mutable std::mutex mutex_;
  Masker masker_;
  std::set<std::string> own_artifacts_;
};

}  // namespace wheelmill::run
