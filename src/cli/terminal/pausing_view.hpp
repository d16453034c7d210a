// The view of `run --pause-on-failure`: plain logs, which are held back while the user deals with a failure.
#pragma once

#include <mutex>

#include "report/view.hpp"
#include "run/run.hpp"

namespace wheelmill::cli {

class PausingView final : public report::View {
 public:
  // What is held back waits in a file under `scratch`.
  PausingView(int screen, const std::string& scratch);

  void show(const store::Event& event) override;
  // Whether the user wants the step run again. One job is dealt with at a time.
  bool ask(const run::Pause& pause);

 private:
  bool prompt(const run::Pause& pause, const std::string& job) const;

  int screen_;
  std::string spool_path_;
  Fd output_;  // The screen, or the spool.
  std::unique_ptr<report::View> plain_;
  Strings names_;
  std::mutex showing_;
  std::mutex asking_;
};

}  // namespace wheelmill::cli
