// A job's way to the run's events. Nothing passes it unmasked.
#pragma once

#include <mutex>

#include "run/shared.hpp"

namespace wheelmill::run {

// Background steps use it from several threads.
class JobLog {
 public:
  JobLog(Events& events, store::JobNumber job, Masker masker)
      : events_(events), job_(job), masker_(std::move(masker)) {}

  void add_secret(std::string_view secret);
  std::string mask(std::string_view text) const;
  std::string mask_pieces(std::string_view text) const;
  bool finds_secret(std::string_view text) const;
  size_t longest_secret() const;

  // Whole lines, each with its newline.
  void lines(std::string_view text);
  void line(std::string_view text) { lines(std::string(text) + "\n"); }
  void annotate(store::Annotation annotation);
  void error(const Error& error);
  void warn(std::string_view message) { annotate({.level = "warning", .message = std::string(message)}); }
  void summary(std::string_view markdown);
  void compiled(compile::Record record);
  void artifact(const store::Artifact& artifact);
  void published(store::Published file);
  // For the run's summary, where each text stands once.
  void note(std::string_view text) { events_.note(mask(text)); }
  void step_started(std::string_view name);
  void step_finished(std::string_view name, store::Conclusion conclusion, double seconds);

 private:
  Events& events_;
  store::JobNumber job_;
  mutable std::mutex mutex_;
  Masker masker_;
};

}  // namespace wheelmill::run
