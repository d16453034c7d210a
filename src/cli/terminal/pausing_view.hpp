// The view for `run --pause-on-failure`. It prints plain logs, and asks the user what to do when a step
// fails.
//
// Other jobs keep running during the pause. Their output is held back, so that it does not disturb the prompt
// or the shell.
#pragma once

#include <mutex>

#include "report/view.hpp"
#include "run/run.hpp"

namespace wheelmill::cli {

class PausingView final : public report::View {
 public:
  // Output that is held back is stored in a file under `scratch`.
  PausingView(int screen, const std::string& scratch);

  void show(const store::Event& event) override;
  // Returns true if the user wants to retry the step. Only one job prompts at a time.
  bool ask(const run::Pause& pause);

 private:
  bool prompt(const run::Pause& pause, const std::string& job) const;

  int screen_;
  std::string spool_path_;
  Fd output_;  // Points to the screen, or to the spool file during a pause.
  std::unique_ptr<report::View> plain_;
  Strings names_;
  std::mutex showing_;
  std::mutex asking_;
};

}  // namespace wheelmill::cli
